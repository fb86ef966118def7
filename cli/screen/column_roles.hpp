#pragma once

// What a heading tells about its column.

#include <string_view>

namespace atl::cli {

/// Remarks, which are never features.
bool is_notes_heading(std::string_view heading);
/// Row numbers and other identifiers.
bool is_index_heading(std::string_view heading);
/// A heading such as "ligand number" or "coordination number", of which only the values can tell.
bool may_be_index_heading(std::string_view heading);
/// Numbers from a catalogue or a store room, such as a price. They say nothing about reactivity.
bool is_inventory_heading(std::string_view heading);
bool is_weight_heading(std::string_view heading);
bool is_smiles_heading(std::string_view heading);
/// Something that is measured, such as "yield 2" or "conversion", in a table whose outcome is `outcome`.
bool is_outcome_heading(std::string_view heading, std::string_view outcome);

}  // namespace atl::cli
