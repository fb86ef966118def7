add_library(atl-bench-harness STATIC harness.cpp)
target_link_libraries(atl-bench-harness PUBLIC atl-own benchmark::benchmark)
target_include_directories(atl-bench-harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)

# atl_add_bench(AREA [NATIVE_ONLY]) builds AREA.cpp as bench-AREA and lists it for bench/speed, which takes its
# peers from peers/AREA.py if there is such a file.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/areas.txt "")
function(atl_add_bench area)
  cmake_parse_arguments(PARSE_ARGV 1 arg NATIVE_ONLY "" "")
  if(ATL_NATIVE OR NOT arg_NATIVE_ONLY)
    add_executable(bench-${area} ${area}.cpp)
    target_link_libraries(bench-${area} PRIVATE atl-bench-harness)
    file(APPEND ${CMAKE_CURRENT_BINARY_DIR}/areas.txt "${area}\n")
  endif()
endfunction()

atl_add_bench(machine NATIVE_ONLY)

atl_add_bench(forest)
if(ATL_BUILD_CLI)
  atl_add_bench(mlp)
  target_link_libraries(bench-mlp PRIVATE atl-screen)
endif()
