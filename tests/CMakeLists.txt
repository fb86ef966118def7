add_library(atl-test-main STATIC main.cpp)
target_link_libraries(atl-test-main PUBLIC atl-own Catch2::Catch2)
target_compile_options(atl-test-main PRIVATE -O0)
target_include_directories(atl-test-main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# atl_add_test(NAME SOURCE...) builds the Catch2 program test-NAME and registers it with CTest.
function(atl_add_test name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE atl-test-main)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ATL_DATA_DIR")
endfunction()

add_subdirectory(neural)

atl_add_test(core campaign_test.cpp forest_test.cpp plate_test.cpp search_test.cpp)
target_include_directories(test-core PRIVATE ${PROJECT_SOURCE_DIR}/examples)

atl_add_test(process process_kernel_test.cpp ready_test.cpp)
target_include_directories(test-process PRIVATE ${PROJECT_SOURCE_DIR}/examples)

add_subdirectory(embedding)
atl_add_test(analyses study/explanation_test.cpp study/validation_test.cpp)
target_include_directories(test-analyses PRIVATE ${PROJECT_SOURCE_DIR}/examples)

if(ATL_BUILD_CLI)
  add_subdirectory(cli)
endif()

if(MPI_CXX_FOUND)
  add_executable(test-mpi mpi_test.cpp)
  target_link_libraries(test-mpi PRIVATE atl-test-main)
  atl_add_mpi_test(mpi test-mpi)
endif()
