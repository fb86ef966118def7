#include <atl/study/pca.hpp>
#include <set>

#include "report/findings.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// Reactions that fall on one spot. Each component mostly follows one factor, so many do.
struct spot {
  point at;
  reaction levels;
  std::vector<bool> shared;  ///< By factor: whether all its reactions have the same level.
  std::vector<const experiment*> picks;
};

class reaction_map {
 public:
  reaction_map(const findings& found, const reaction_list& candidates,
               const std::vector<const experiment*>& picks)
      : found_(found) {
    reaction_list picked;
    for (const auto* each : picks) picked.push_back(each->levels);
    components_ = principal_components(found.folder.space, candidates, picked);
    for (std::size_t k = 0; k < 2; ++k) {
      for (const double value : components_[k].candidates) ranges_[k].include(value);
      for (const double value : components_[k].others) ranges_[k].include(value);
    }
    const auto& [x, y] = components_;
    for (std::size_t i = 0; i < picks.size(); ++i)
      place({x.others[i], y.others[i]}, picked[i]).picks.push_back(picks[i]);
    for (std::size_t i = 0; i < candidates.size(); ++i)
      place({x.candidates[i], y.candidates[i]}, candidates[i]);
    std::ranges::stable_sort(spots_, std::greater(), [](const spot& each) { return each.picks.size(); });
  }

  [[nodiscard]] bool flat() const { return components_[0].explained == 0; }

  [[nodiscard]] markup whole() const {
    constexpr point size{full_page.x, 400};
    chart plot({html("Across: {}", meaning(0)), {-0.08, 1.08}},
               {html("<small>Up: {}</small>", meaning(1)), {-0.1, 1.1}}, size);
    const bool crowded = spots_.size() > 80;
    draw(plot, {}, crowded ? 11 : 20);
    if (!crowded) label(plot);
    return plot.figure();
  }

  [[nodiscard]] markup of_plate(std::size_t number) const {
    chart plot({{}, {-0.08, 1.08}}, {html("Plate {}", number), {-0.1, 1.1}}, {222, 130});
    draw(plot, number, 8);
    return plot.figure();
  }

 private:
  spot& place(point scores, reaction_view levels) {
    const point at{ranges_[0].share(scores.x), ranges_[1].share(scores.y)};
    const auto near = std::ranges::find_if(spots_, [&](const spot& each) {
      return std::abs(each.at.x - at.x) < 0.012 && std::abs(each.at.y - at.y) < 0.03;
    });
    if (near == spots_.end())
      return spots_.emplace_back(spot{at, {levels.begin(), levels.end()}, std::vector(levels.size(), true)});
    for (std::size_t f = 0; f < levels.size(); ++f)
      near->shared[f] = near->shared[f] && near->levels[f] == levels[f];
    return *near;
  }

  [[nodiscard]] markup meaning(std::size_t k) const {
    const auto& shares = components_[k].factor_shares;
    if (components_[k].explained == 0) return html("nothing else varies");
    const auto main = static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
    auto size = html("component {}, {:.0f}% of the variance", k + 1, 100 * components_[k].explained);
    if (shares.size() == 1) return size;
    return html("{}, {} {}", size, shares[main] > 0.5 ? "mostly" : "partly",
                user_text(found_.folder.space[main].name(), 30));
  }

  /// The levels that put a spot where it is.
  [[nodiscard]] std::string name_of(const spot& each) const {
    std::string name;
    for (std::size_t f = 0; f < each.levels.size(); ++f) {
      if (!each.shared[f] || components_[0].factor_shares[f] + components_[1].factor_shares[f] < 0.3)
        continue;
      name += (name.empty() ? "" : ", ") + clipped(found_.folder.space[f].level_name(each.levels[f]), 40);
    }
    return name;
  }

  /// The picks of one plate, or of all. The area of a disc follows their number.
  void draw(chart& plot, std::optional<std::size_t> plate, double largest) const {
    for (const spot& each : spots_)
      plot.dot(each.at, plate ? 1.5 : 3, html(R"(class="candidate")"), plate ? "" : name_of(each));
    const auto wanted = [&](const experiment* pick) {
      return !plate || (pick->where && pick->where->plate == plate);
    };
    std::ptrdiff_t most = 8;
    for (const spot& each : spots_) most = std::max(most, std::ranges::count_if(each.picks, wanted));
    for (const spot& each : spots_) {
      std::vector<double> outcomes;
      std::size_t count = 0;
      for (const auto* pick : each.picks) {
        count += wanted(pick) ? 1 : 0;
        if (wanted(pick) && pick->state == well_state::done && !found_.is_set_aside(*pick))
          outcomes.push_back(pick->outcome);
      }
      if (count == 0) continue;
      const double mean = summarize(outcomes).mean;
      plot.dot(
          each.at,
          std::max(largest / 4, largest * std::sqrt(static_cast<double>(count) / static_cast<double>(most))),
          outcomes.empty() ? html(R"(class="pending")")
                           : html(R"(class="picked" fill="{}")", shade(found_.merit(mean))),
          fmt::format("{}\n{}{}", name_of(each), count_of(count, "pick"),
                      outcomes.empty() ? "" : ", mean " + found_.estimate(mean)));
    }
  }

  /// Names the most picked spots, where there is room.
  void label(chart& plot) const {
    constexpr std::size_t most_labels = 14;
    std::vector<std::pair<point, double>> placed;
    for (const spot& each : spots_) {
      const auto name = clipped(name_of(each), 28);
      if (name.empty() || placed.size() == most_labels) continue;
      const double half = 3.6 * static_cast<double>(name.size());
      const double above = each.picks.empty() ? 11 : 2 * each.picks.size() > spots_[0].picks.size() ? 26 : 19;
      const point at{plot.pixel(each.at).x, plot.pixel(each.at).y - above};
      const auto collides = [&](const auto& other) {
        return std::abs(other.first.x - at.x) < other.second + half && std::abs(other.first.y - at.y) < 16;
      };
      if (at.x < half || at.x + half > full_page.x || std::ranges::any_of(placed, collides)) continue;
      placed.emplace_back(at, half);
      plot.draw(html(R"(<text class="label" x="{:.1f}" y="{:.1f}">{}</text>)", at.x, at.y, name));
    }
  }

  const findings& found_;
  std::array<principal_component, 2> components_;
  std::array<extent, 2> ranges_;
  std::vector<spot> spots_;
};

}  // namespace

markup picks_map(const findings& found) {
  constexpr std::size_t most_plates = 4;
  // In a compound library each candidate brings features of its own, and so costs more.
  const std::size_t most_candidates = found.folder.space.width() == 1 ? 4000 : 20'000;
  const auto candidates = pool(found.folder.space).sample(most_candidates, found.folder.config.seed);
  std::vector<const experiment*> picks;
  std::set<std::size_t> numbers;
  for (const auto& each : found.folder.experiments) {
    if (each.state != well_state::done && each.state != well_state::pending) continue;
    picks.push_back(&each);
    if (each.where) numbers.insert(each.where->plate);
  }
  if (candidates.empty() || picks.empty()) return {};
  const reaction_map map(found, candidates, picks);
  if (map.flat()) return {};

  markup steps;
  const std::vector plates(numbers.begin(), numbers.end());
  const std::size_t shown = plates.size() > 1 ? std::min(plates.size(), most_plates) : 0;
  for (std::size_t i = 0; i < shown; ++i)
    steps += map.of_plate(plates[i * (plates.size() - 1) / (shown - 1)]);
  auto key = found.shades();
  key += mark_key(html(R"(<circle cx="9" cy="9" r="3" class="candidate"/>)"), html("not picked"));
  if (found.summary.total.pending > 0)
    key += mark_key(html(R"(<circle cx="9" cy="9" r="7" class="pending"/>)"), html("pending"));
  return html(
      R"(<p class="note">Similar reactions lie close together on this map of the first two principal )"
      "components{}. A disc grows with the picks at its spot, and has the colour of their mean result.</p>"
      R"(<div class="key">{}</div>{}<div class="row">{}</div>)",
      candidates.size() == most_candidates
          ? fmt::format(" of {} random candidates", with_commas(most_candidates))
          : "",
      key, map.whole(), steps);
}

}  // namespace atl::cli
