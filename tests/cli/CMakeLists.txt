# Scratch folders and workbooks for the tests of the command.
add_library(atl-test-cli STATIC scratch.cpp)
target_link_libraries(atl-test-cli PUBLIC atl-table PRIVATE PkgConfig::libzip)

atl_add_test(table table_test.cpp)
target_link_libraries(test-table PRIVATE atl-test-cli ZLIB::ZLIB)

atl_add_test(loaders folder_test.cpp rdkit_test.cpp screen_test.cpp)
target_link_libraries(test-loaders PRIVATE atl-test-cli atl-campaign atl-rdkit)

option(ATL_FUZZ "Build the libFuzzer programs, which need clang" OFF)
if(ATL_FUZZ)
  add_subdirectory(fuzz)
endif()
