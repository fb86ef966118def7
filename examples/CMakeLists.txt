add_executable(simulate-screen simulate_screen.cpp)
target_link_libraries(simulate-screen PRIVATE atl-own)

add_compile_options(${ATL_SIDE_FLAGS})

# atl_add_example(NAME) builds NAME.cpp as example-NAME. An example checks its own result, so it is also a test.
function(atl_add_example name)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE atl-own)
  add_test(NAME example-${name} COMMAND example-${name})
endfunction()

if(MPI_CXX_FOUND)
  add_executable(example-mpi mpi.cpp)
  target_link_libraries(example-mpi PRIVATE atl-own)
  atl_add_mpi_test(example-mpi example-mpi)
endif()

foreach(name quickstart guide controller cost_aware eigen_matrix own_acquisition own_batch own_learner own_uncertainty own_update)
  atl_add_example(${name})
endforeach()
if(ATL_BUILD_BENCHMARKS)
  add_executable(example-benchmark_policy benchmark_policy.cpp)
  target_link_libraries(example-benchmark_policy PRIVATE atl-own benchmark::benchmark)
endif()

if(ATL_BUILD_CLI)
  atl_add_example(virtual_screen)
  target_link_libraries(example-virtual_screen PRIVATE atl-rdkit)

  add_executable(example-eyke2020 eyke2020.cpp)
  target_link_libraries(example-eyke2020 PRIVATE atl-screen)
  add_test(NAME example-eyke2020-screen COMMAND simulate-screen eyke2020)
  add_test(NAME example-eyke2020 COMMAND example-eyke2020 eyke2020/screen.csv yield 192 1
    active picks masks batches noise zeros skew coverage search)
  set_tests_properties(example-eyke2020-screen PROPERTIES FIXTURES_SETUP eyke2020)
  set_tests_properties(example-eyke2020 PROPERTIES
    FIXTURES_REQUIRED eyke2020 PASS_REGULAR_EXPRESSION "\nsearch,2 x 128 [^,]*,192,rmse,[3-8]\\.")
endif()

atl_add_example(analyses)
atl_add_example(shim2022)
set_tests_properties(example-shim2022 PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ATL_DATA_DIR")
