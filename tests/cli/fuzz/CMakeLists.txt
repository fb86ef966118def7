# libFuzzer programs for the command's parsers. docs/files.md says how to run them.
foreach(library atl-table atl-campaign)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
foreach(parser csv settings xlsx)
  add_executable(fuzz-${parser} ${parser}_fuzzer.cpp)
  target_link_libraries(fuzz-${parser} PRIVATE atl-campaign atl-test-cli)
  target_link_options(fuzz-${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
