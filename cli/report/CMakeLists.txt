# The HTML reports. One translation unit parses the library once for all sections.
find_package(RDKit MODULE REQUIRED COMPONENTS Depictor MolDraw2D)
add_library(atl-report STATIC
  backtest_report.cpp best.cpp campaign_report.cpp chart.cpp findings.cpp html.cpp model.cpp picks_map.cpp
  plates.cpp progress.cpp structures.cpp)
set_target_properties(atl-report PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(structures.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(atl-report PRIVATE ATL_VERSION="${PROJECT_VERSION}")
target_link_libraries(atl-report PUBLIC atl-loop PRIVATE atl-rdkit RDKit::Depictor RDKit::MolDraw2D)
