add_library(atl-engines STATIC engine.cpp neural.cpp process.cpp trees.cpp)
target_include_directories(atl-engines PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(atl-engines PUBLIC atl-own)
