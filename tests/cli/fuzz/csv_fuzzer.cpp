#include "read_everything.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  atl::test::read_everything({data, size}, "input.csv");
  atl::test::read_everything({data, size}, "input.csv",
                             {.encoding = size % 2 == 0 ? "UTF-16" : "latin1",
                              .columns = {{"yield", "area"}},
                              .ignore = {{"well", {"b*k*"}}}});
  return 0;
}
