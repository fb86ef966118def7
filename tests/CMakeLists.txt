add_library(atl-test-main STATIC main.cpp)
target_link_libraries(atl-test-main PUBLIC atl-own Catch2::Catch2)
target_compile_options(atl-test-main PRIVATE -O0)
target_include_directories(atl-test-main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# atl_add_test(NAME SOURCE...) builds the Catch2 program test-NAME and registers it with CTest.
function(atl_add_test name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE atl-test-main)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
endfunction()

add_subdirectory(neural)

atl_add_test(core acquisition_test.cpp campaign_test.cpp forest_test.cpp misuse_test.cpp plate_test.cpp search_test.cpp)
target_include_directories(test-core PRIVATE ${PROJECT_SOURCE_DIR}/examples)

atl_add_test(process matrix_process_test.cpp outcome_test.cpp process_kernel_test.cpp ready_test.cpp)
target_include_directories(test-process PRIVATE ${PROJECT_SOURCE_DIR}/examples)

# The kernels again as users get them by default, with vectors of four lanes.
if(ATL_NATIVE AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  atl_add_test(sse2-kernels forest_test.cpp neural/mlp_kernel_test.cpp process_kernel_test.cpp search_test.cpp)
  target_include_directories(test-sse2-kernels PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_compile_options(test-sse2-kernels PRIVATE -mno-sse3)
endif()
add_test(NAME build-flags COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_flags_test.sh
  ${CMAKE_CXX_COMPILER} -std=c++20 -I${PROJECT_SOURCE_DIR}/include)

add_subdirectory(embedding)
atl_add_test(analyses study/explanation_test.cpp study/validation_test.cpp)
target_include_directories(test-analyses PRIVATE ${PROJECT_SOURCE_DIR}/examples)

if(ATL_BUILD_CLI)
  add_subdirectory(cli)
else()
  atl_add_skipped_test(command ATL_BUILD_CLI)
endif()

if(MPI_CXX_FOUND)
  add_executable(test-mpi mpi_test.cpp)
  target_link_libraries(test-mpi PRIVATE atl-test-main)
  atl_add_mpi_test(mpi test-mpi)
else()
  atl_add_skipped_test(mpi MPI)
endif()
