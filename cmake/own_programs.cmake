# Settings for the command, tests, examples and benchmarks. None of them reaches users of atl::atl.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_EXTENSIONS OFF)

add_library(atl-own INTERFACE)
target_link_libraries(atl-own INTERFACE atl::atl)
target_compile_options(atl-own INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion
  # Options are aggregates whose omitted members keep their defaults.
  -Wno-missing-field-initializers
  $<$<BOOL:${ATL_WERROR}>:-Werror>
  $<$<BOOL:${ATL_NATIVE}>:-march=native>
  # g++ 12 warns about its own AVX-512 intrinsics when Eigen inlines them (GCC bug 105593).
  $<$<AND:$<BOOL:${ATL_NATIVE}>,$<CXX_COMPILER_ID:GNU>>:-Wno-maybe-uninitialized -Wno-uninitialized>)
