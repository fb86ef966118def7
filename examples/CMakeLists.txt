add_executable(simulate-screen simulate_screen.cpp)
target_link_libraries(simulate-screen PRIVATE atl-own)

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
else()
  atl_add_skipped_test(example-mpi MPI)
endif()

atl_add_example(quickstart)
set(small_examples
  guide controller cost_aware eigen_matrix own_acquisition own_batch own_learner own_uncertainty own_update
  fit_matrix matrix_guide own_candidates row_loop)
if(CMAKE_UNITY_BUILD)
  # As one program, which runs the example that its argument names, they compile the library once.
  foreach(name IN LISTS small_examples)
    atl_joinable(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp text)
    string(APPEND joined "${text}")
    string(APPEND calls "  if (name == \"${name}\") return examples_${name}_cpp::examples_${name}_cpp_entry();\n")
    add_test(NAME example-${name} COMMAND example-joined ${name})
  endforeach()
  file(CONFIGURE OUTPUT joined.cpp @ONLY
    CONTENT "${joined}int main(int, char** argv) {\n  const std::string name = argv[1];\n${calls}  return 2;\n}\n")
  add_executable(example-joined ${CMAKE_CURRENT_BINARY_DIR}/joined.cpp)
  target_link_libraries(example-joined PRIVATE atl-own)
  target_compile_options(example-joined PRIVATE ${ATL_SIDE_FLAGS})
else()
  foreach(name IN LISTS small_examples)
    atl_add_example(${name})
  endforeach()
endif()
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
