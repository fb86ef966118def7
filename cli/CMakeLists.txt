list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(fmt REQUIRED GLOBAL)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED GLOBAL)
find_package(Iconv REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
# Debian's CMake config for libzip fails unless its programs are installed too.
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# CSV and xlsx in, CSV out. It compiles no Eigen.
add_library(atl-table STATIC
  table/csv_reader.cpp table/csv_writer.cpp table/files.cpp table/grid.cpp table/header.cpp table/messages.cpp
  table/misplaced_rows.cpp table/number.cpp table/table.cpp
  table/table_parts.cpp table/text.cpp table/xlsx_reader.cpp)
target_include_directories(atl-table PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(atl-table
  PUBLIC atl-own fmt::fmt
  PRIVATE Iconv::Iconv pugixml::pugixml ZLIB::ZLIB PkgConfig::libzip PkgConfig::utf8proc)

# Reagent tables and finished screens as the library's factors and spaces.
find_package(RDKit MODULE REQUIRED COMPONENTS Fingerprints SmilesParse GraphMol DataStructs RDGeneral)
add_library(atl-rdkit INTERFACE)
target_link_libraries(atl-rdkit INTERFACE
  RDKit::Fingerprints RDKit::SmilesParse RDKit::GraphMol RDKit::DataStructs RDKit::RDGeneral)
add_library(atl-screen STATIC
  screen/class_names.cpp screen/column_roles.cpp screen/compound_library.cpp screen/fingerprints.cpp screen/level_book.cpp screen/named_outcome.cpp screen/reagent_table.cpp screen/rows.cpp
  screen/screen.cpp)
target_link_libraries(atl-screen PUBLIC atl-table PRIVATE atl-rdkit)

# A campaign's folder: its settings, its plates and what they add up to.
find_package(tomlplusplus REQUIRED)
add_library(atl-campaign STATIC
  campaign/folder.cpp campaign/layout.cpp campaign/plate_files.cpp campaign/reconcile.cpp campaign/scale.cpp campaign/settings.cpp
  campaign/file_kinds.cpp campaign/hand_rows.cpp campaign/import.cpp campaign/plate_grid.cpp campaign/plate_numbers.cpp campaign/well.cpp)
target_link_libraries(atl-campaign PUBLIC atl-screen PRIVATE tomlplusplus::tomlplusplus)

add_subdirectory(engines)

# A campaign's folder joined to the library's loop.
add_library(atl-loop STATIC campaign/accepted.cpp campaign/loop.cpp campaign/plan.cpp campaign/summary.cpp)
target_link_libraries(atl-loop PUBLIC atl-campaign atl-engines)

add_subdirectory(report)

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED GLOBAL)
add_executable(atl-cli
  main.cpp commands/backtest.cpp commands/new.cpp commands/status.cpp commands/suggest.cpp commands/terminal.cpp
  commands/analysis.cpp)
set_target_properties(atl-cli PROPERTIES OUTPUT_NAME atl)
target_compile_definitions(atl-cli PRIVATE ATL_VERSION="${PROJECT_VERSION}")
target_link_libraries(atl-cli PRIVATE atl-loop atl-report CLI11::CLI11 nlohmann_json::nlohmann_json)
