#include "../scratch.hpp"
#include "read_everything.hpp"

// The input is read as a whole workbook, and as the XML inside one, which checksums would otherwise shield.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string bytes(data, size);
  atl::test::read_everything(bytes, "input.xlsx");
  atl::test::read_everything(atl::test::workbook({{"Data", bytes}}, bytes), "input.xlsx");
  return 0;
}
