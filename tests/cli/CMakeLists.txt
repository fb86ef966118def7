# Scratch folders and workbooks for the tests of the command.
add_library(atl-test-cli STATIC scratch.cpp)
target_link_libraries(atl-test-cli PUBLIC atl-table PRIVATE PkgConfig::libzip)

atl_add_test(table table_test.cpp)
target_link_libraries(test-table PRIVATE atl-test-cli ZLIB::ZLIB)

atl_add_test(loaders folder_test.cpp library_test.cpp rdkit_test.cpp reagents_test.cpp results_test.cpp screen_test.cpp)
target_link_libraries(test-loaders PRIVATE atl-test-cli atl-campaign atl-rdkit)

# These run the command itself.
add_library(atl-test-process STATIC process.cpp)
target_link_libraries(atl-test-process PUBLIC atl-test-cli nlohmann_json::nlohmann_json)
target_compile_definitions(atl-test-process PRIVATE ATL_COMMAND="$<TARGET_FILE:atl-cli>")
add_dependencies(atl-test-process atl-cli)

atl_add_test(command analysis_command_test.cpp backtest_command_test.cpp bench_command_test.cpp campaign_command_test.cpp
  classes_command_test.cpp
  durability_test.cpp outcome_command_test.cpp report_test.cpp)
target_link_libraries(test-command PRIVATE atl-test-process)
target_compile_definitions(test-command PRIVATE ATL_FORMAT_1="${CMAKE_CURRENT_SOURCE_DIR}/format-1")
find_program(ATL_LIBREOFFICE NAMES localc soffice DOC "LibreOffice Calc, for the test that a plate survives a spreadsheet")
if(ATL_LIBREOFFICE)
  target_sources(test-command PRIVATE spreadsheet_test.cpp)
  target_compile_definitions(test-command PRIVATE ATL_LIBREOFFICE="${ATL_LIBREOFFICE}")
else()
  atl_add_skipped_test(spreadsheet LibreOffice)
endif()

atl_add_test(command-public-data public_data_test.cpp shim_analyses_test.cpp)
target_link_libraries(test-command-public-data PRIVATE atl-test-process atl-screen)

find_program(ATL_CHROMIUM NAMES chromium chromium-browser google-chrome DOC "For the test of the reports' layout")
atl_add_test(browser browser_test.cpp)
target_link_libraries(test-browser PRIVATE atl-test-process)
target_compile_definitions(test-browser PRIVATE ATL_CHROMIUM="${ATL_CHROMIUM}")

option(ATL_FUZZ "Build the libFuzzer programs, which need clang" OFF)
if(ATL_FUZZ)
  add_subdirectory(fuzz)
endif()
