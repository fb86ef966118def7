atl_add_test(embedding classes_test.cpp embedding_test.cpp fit_test.cpp format_test.cpp property_test.cpp save_test.cpp)
target_compile_definitions(test-embedding PRIVATE ATL_SAVED_FORMAT_1="${CMAKE_CURRENT_SOURCE_DIR}/format-1")
# The files instantiate the same strategies.
set_target_properties(test-embedding PROPERTIES UNITY_BUILD ON)
