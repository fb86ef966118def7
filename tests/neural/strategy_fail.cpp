// CMakeLists.txt compiles this with POLICIES that do not go together.

#include <atl/atl.hpp>

using namespace atl;

int main() {
  campaign loop(product_space{factor::one_hot("base", {"DBU", "KOH"})}, strategy{POLICIES});
  return loop.ask(1).size() == 1 ? 0 : 1;
}
