#include "campaign/accepted.hpp"

#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {

std::string accept_name(const experiment& run) {
  return run.where ? run.where->name() : "by hand, " + format_number(run.outcome);
}

std::string accept_name(std::size_t plate) { return fmt::format("plate {}", plate); }

std::vector<bool> accepted_experiments(const campaign_folder& folder) {
  std::vector<bool> accepted(folder.experiments.size());
  for (const auto& [text, place] : folder.config.accept) {
    const auto wanted = fold(text);
    bool used = false;
    for (std::size_t i = 0; i < accepted.size(); ++i) {
      const auto& run = folder.experiments[i];
      if (wanted == fold(accept_name(run)) || (run.where && wanted == fold(accept_name(run.where->plate))))
        accepted[i] = used = true;
    }
    if (!used)
      refuse(
          R"({}: {} names no result; write it as "plate 3", "plate 2, well B4" or "by hand, 850", or remove it)",
          place, in_quotes(text));
  }
  return accepted;
}

}  // namespace atl::cli
