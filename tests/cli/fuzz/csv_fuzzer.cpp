#include "read_everything.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  atl::test::read_everything({data, size}, "input.csv");
  return 0;
}
