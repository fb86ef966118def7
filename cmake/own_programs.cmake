# Settings for the command, tests, examples and benchmarks. None of them reaches users of atl::atl.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_EXTENSIONS OFF)
include(${CMAKE_CURRENT_LIST_DIR}/join.cmake)

add_library(atl-own INTERFACE)
target_link_libraries(atl-own INTERFACE atl::atl)
target_compile_options(atl-own INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion
  # The library needs neither of the next two, as `tools/test strict` checks. Plain structs often omit a member,
  -Wno-missing-field-initializers
  # and clang 19 warns inside the std::stable_sort of libstdc++ 12.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
  # g++ takes the sources of a unity build for headers.
  $<$<AND:$<BOOL:${CMAKE_UNITY_BUILD}>,$<CXX_COMPILER_ID:GNU>>:-Wno-subobject-linkage>
  $<$<BOOL:${ATL_WERROR}>:-Werror>
  $<$<BOOL:${ATL_NATIVE}>:-march=native>
  # g++ 12 warns about its own AVX-512 intrinsics when Eigen inlines them (GCC bug 105593).
  $<$<AND:$<BOOL:${ATL_NATIVE}>,$<CXX_COMPILER_ID:GNU>>:-Wno-maybe-uninitialized -Wno-uninitialized>)

# Stands in for a test that cannot be built without `needed`, so that CTest reports a skip.
function(atl_add_skipped_test name needed)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: it needs ${needed}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
endfunction()
