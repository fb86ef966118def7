// Screens a simulated compound library on several processes: mpirun -n 2 example-mpi

#include <atl/campaign.hpp>
#include <atl/ext/mpi.hpp>

#include <iostream>

#include "simulated.hpp"

int main(int argc, char** argv) {
  int threading = 0, rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  // Every process holds the same campaign and makes the same calls.
  const simulated::chemistry library({50'000}, atl::encoding::fingerprints, 256);
  const atl::strategy strategy{atl::forest{}};
  atl::campaign campaign{library.space(), strategy, {.seed = 7}};
  campaign.tell(library.sample(200));

  // Each scans its share of the library, and all get the plate that one process would pick.
  const atl::plate alone = campaign.preview(96);
  const atl::plate together = campaign.ask(96, {.run = atl::mpi::across(MPI_COMM_WORLD)});

  // Each plays its share of the repeats, and all get every repeat.
  const atl::screen finished{library.factors(), library.sample(2'000)};
  const auto replays = atl::mpi::backtest(MPI_COMM_WORLD, finished, strategy, {.rounds = 3, .repeats = 8});

  if (rank == 0) {
    std::cout << "First pick: compound " << together[0][0] << '\n'
              << "Hits in 96 experiments: " << replays.at(&atl::round_score::hits, 3).mean << '\n';
  }
  MPI_Finalize();
  return together.reactions == alone.reactions ? 0 : 1;
}
