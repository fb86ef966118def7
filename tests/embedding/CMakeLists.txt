atl_add_test(embedding embedding_test.cpp property_test.cpp save_test.cpp)
# The three files instantiate the same strategies.
set_target_properties(test-embedding PROPERTIES UNITY_BUILD ON)
