#include <array>

#include "campaign/folder.hpp"
#include "commands/commands.hpp"
#include "commands/terminal.hpp"
#include "table/files.hpp"

namespace atl::cli {
namespace {

constexpr std::string_view example_settings =
    R"toml(# A Suzuki coupling, to run as it is or to edit into your own campaign.
# A line that starts with # is a comment: remove the # to use it.
format = 1
outcome = "yield"       # the column that you type results into
goal = "hits"           # "hits": many good reactions; "best": the single best; "map": predict them all
seed = 7                # the same files and seed always give the same plate

# hit = 70                       # what counts as a good result
# minimize = true                # lower is better, as for an impurity
# per = "solvent"                # pursue the goal for each level of this factor, such as each substrate
# candidates = "list.csv"        # only these reactions, with a column per factor
# read_as = { "n.d." = 0 }       # what a word in the outcome column means: a number, "lost" or "skip"

# A factor is a reagent table, a list of numbers or a list of names. A table has a name column, then smiles,
# numeric descriptors or neither. To retire a reagent, keep its row and set available to no.
[factors]
ligand = "reagents/ligand.csv"
base = "reagents/base.csv"
solvent = "reagents/solvent.csv"
temperature = [40, 70, 100]

# To say more about the outcome, use this in place of outcome, minimize and hit.
# [[outcomes]]
# name = "IC50"
# minimize = true
# log = true                     # ratios matter, not differences
# range = [0, 10000]             # what is possible at all
# at_most = 0.1                  # what counts as a good result; or at_least
# classes = ["gel", "solid"]     # in place of the four lines above, if the result is one of some names

# The most levels of a factor that one plate may have.
# [plate]
# max_levels = { temperature = 1, ligand = 6 }
# rows = "ligand"                # for a multichannel pipette: one ligand to a row
# columns = "base"               # and one base to a column

# A combination that must never be run. Repeat the block for each.
# [[exclude]]
# solvent = "THF"
# temperature = 100

# A reaction that has the same well on every plate that suits it, to show drift.
# [[control]]
# well = "A1"
# ligand = "XPhos"
# base = "K3PO4"
# solvent = "dioxane"
# temperature = 70

# How to read an instrument's files in plates/.
# [[import]]
# files = "lcms*.txt"
# encoding = "UTF-16"
# columns = { yield = "Area %" }
# id = "Sample"                  # a column of ids, and how they spell plate and well
# pattern = "*-P{plate}-{well}"
# ignore = { Sample = "Blank*" }

# An earlier screen to learn from.
# [[source]]
# file = "last-month.csv"
# outcome = "conversion"         # if its column has another name
# fixed = { temperature = 70 }   # what all its reactions had in common
)toml";

constexpr std::string_view example_ligands = R"csv(name,smiles,available
PPh3,c1ccc(P(c2ccccc2)c2ccccc2)cc1,yes
P(o-Tol)3,Cc1ccccc1P(c1ccccc1C)c1ccccc1C,yes
PCy3,C1CCC(P(C2CCCCC2)C2CCCCC2)CC1,yes
PtBu3,CC(C)(C)P(C(C)(C)C)C(C)(C)C,yes
AmPhos,CN(C)c1ccc(P(C(C)(C)C)C(C)(C)C)cc1,yes
JohnPhos,CC(C)(C)P(c1ccccc1-c1ccccc1)C(C)(C)C,yes
SPhos,COc1cccc(OC)c1-c1ccccc1P(C1CCCCC1)C1CCCCC1,yes
RuPhos,CC(C)Oc1cccc(OC(C)C)c1-c1ccccc1P(C1CCCCC1)C1CCCCC1,yes
XPhos,CC(C)c1cc(C(C)C)c(-c2ccccc2P(C2CCCCC2)C2CCCCC2)c(C(C)C)c1,yes
Xantphos,CC1(C)c2cccc(P(c3ccccc3)c3ccccc3)c2Oc2c(P(c3ccccc3)c3ccccc3)cccc21,yes
)csv";

constexpr std::string_view example_bases = R"csv(name,smiles,available
K3PO4,[K+].[K+].[K+].[O-]P([O-])([O-])=O,yes
K2CO3,[K+].[K+].[O-]C([O-])=O,yes
Cs2CO3,[Cs+].[Cs+].[O-]C([O-])=O,yes
CsF,[Cs+].[F-],yes
NaOH,[Na+].[OH-],yes
Et3N,CCN(CC)CC,yes
)csv";

constexpr std::string_view example_solvents = R"csv(name,smiles,available
dioxane,C1COCCO1,yes
THF,C1CCOC1,yes
toluene,Cc1ccccc1,yes
DMF,CN(C)C=O,yes
n-BuOH,CCCCO,yes
)csv";

}  // namespace

void run_new(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  // The settings come last, so that a folder that has them is whole.
  const std::array<std::pair<fs::path, std::string_view>, 4> files{{
      {folder / "reagents" / "ligand.csv", example_ligands},
      {folder / "reagents" / "base.csv", example_bases},
      {folder / "reagents" / "solvent.csv", example_solvents},
      {settings_file(folder), example_settings},
  }};
  if (fs::exists(folder) && !fs::is_directory(folder)) refuse("{} is a file, not a folder", folder.string());
  if (fs::exists(settings_file(folder))) refuse("{} already exists", settings_file(folder).string());
  for (const auto& [file, content] : files)
    if (fs::exists(file) &&
        (fs::file_size(file) != content.size() || read_file(file, content.size()) != content))
      refuse("{} already exists; start the campaign in a new folder", file.string());
  fs::create_directories(folder / "reagents");
  fs::create_directories(folder / "plates");
  for (const auto& [file, content] : files)
    if (!fs::exists(file)) create_file(file, content);
  say(fmt::format("Edit {0} and the tables in {1}, then run: atl suggest {2} --batch 24",
                  settings_file(folder).string(), (folder / "reagents").string(), folder.string()));
}

}  // namespace atl::cli
