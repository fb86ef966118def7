#pragma once

#include <atl/plate/grid.hpp>
#include <atl/space/reaction.hpp>
#include <cstddef>
#include <string>
#include <vector>

#include "campaign/folder.hpp"
#include "table/csv_writer.hpp"

namespace atl::cli {

/// A reaction in its well.
struct planned_well {
  well at;
  reaction levels;
};

/// The plate for a batch of `wells`. Controls that it cannot hold, or that cannot be run, are an error.
plate_shape shape_for(const campaign_folder& campaign, std::size_t wells);

/// The controls in their wells and `picks` in the first free ones, row by row. Picks are grouped by the
/// factor with the fewest levels on the plate, then by the next, so that each stock goes into runs of wells.
std::vector<planned_well> lay_out(std::span<const control> controls, plate_shape shape, reaction_span picks);

/// `picks` at their `places` in a grid. A control displaces the pick in its well.
std::vector<planned_well> lay_out(std::span<const control> controls, std::span<const grid_place> places,
                                  reaction_span picks);

/// Writes a cell per factor: its heading.
void write_headings(csv_writer& out, const campaign_folder& campaign);
/// Writes a cell per factor: its level in `levels`.
void write_levels(csv_writer& out, const campaign_folder& campaign, reaction_view levels);

/// The CSV file that lists each level on the plate, with the wells that it goes into and the other columns of
/// its table.
std::string stock_list(const campaign_folder& campaign, const std::vector<planned_well>& plate);

}  // namespace atl::cli
