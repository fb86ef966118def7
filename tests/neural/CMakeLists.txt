atl_add_test(mlp-kernels mlp_kernel_test.cpp)
atl_add_test(mlp mlp_test.cpp)
atl_add_test(combinations combinations_test.cpp)
foreach(name mlp-kernels mlp combinations)
  target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
endforeach()
# Builds without AVX, which users get by default, take other paths through the kernels.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(test-mlp PRIVATE -mno-avx)
endif()
# Optimising thirty campaigns takes far longer than running them.
target_compile_options(test-combinations PRIVATE -O0)

# A strategy of these policies must fail to compile with this message and no other error.
function(atl_add_compile_failure name policies message)
  add_test(NAME refuses-${name} COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only "-DPOLICIES=${policies}"
      "-I$<JOIN:$<TARGET_PROPERTY:atl,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
      ${CMAKE_CURRENT_SOURCE_DIR}/strategy_fail.cpp)
  set_tests_properties(refuses-${name} PROPERTIES
    ENVIRONMENT LC_ALL=C
    PASS_REGULAR_EXPRESSION "error: [^\n]*atl: ${message}"
    FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()

atl_add_compile_failure(dropout-on-forest "forest{},mc_dropout{}" "mc_dropout needs a learner with dropout")
atl_add_compile_failure(tree-variance-on-mlp "mlp{},tree_variance{}" "tree_variance needs a learner made of trees")
atl_add_compile_failure(tree-growth-on-mlp "mlp{},ensemble{},tree_growth{}" "tree_growth needs a learner made of trees")

# The errors of mistakes_fail.cpp, in its order, and no others.
set(messages
  "the acquisition's operator.. must be const" "the learner's fit lacks its third argument"
  "the predict of the model that fit returns must be const" "this is a fitted model"
  "the batch policy's select must be const" "an acquisition of chances" "the learner's fit must be const"
  "these outcomes are integers")
list(TRANSFORM messages PREPEND "error: [^\n]*atl: ")
list(JOIN messages ".*" expected)
string(REPEAT "error: .*" 9 one_too_many)
add_test(NAME names-mistakes COMMAND_EXPAND_LISTS
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only
    "-I$<JOIN:$<TARGET_PROPERTY:atl,INTERFACE_INCLUDE_DIRECTORIES>,;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/mistakes_fail.cpp)
set_tests_properties(names-mistakes PROPERTIES
  ENVIRONMENT LC_ALL=C PASS_REGULAR_EXPRESSION "${expected}" FAIL_REGULAR_EXPRESSION "${one_too_many}")
