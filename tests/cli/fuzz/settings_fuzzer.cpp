#include "campaign/settings.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    atl::cli::parse_settings({data, size}, "campaign.toml");
  } catch (const atl::input_error&) {
    return 0;
  }
  return 0;
}
