// Finds a binding site in each DNA sequence of a FASTA file by parallel Gibbs walks. The walks are a job source that
// is no optimisation, and run unchanged on threads and on simulated volunteers.

#include "../arguments.hpp"
#include "fasta.hpp"
#include "sampler.hpp"
#include "walks.hpp"

#include <asyncopt/executors.hpp>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <string>

namespace {

namespace asyncopt = starling::asyncopt;

bool find_sites(const examples::arguments& given) {
    const auto width = given.number<std::size_t>(1, 22);
    const gibbs::sampler model(gibbs::read_fasta(given.text(0)), width);
    const gibbs::walks::plan plan{.seed = given.number<std::uint64_t>(2, 0)};
    const auto work = [&](const gibbs::walks::job_type& job, asyncopt::worker_id /*worker*/) {
        return gibbs::walks::walk_leg(model, job);
    };

    gibbs::walks walks(model, plan);
    asyncopt::thread_executor{}.run(walks, work);
    std::cout << "sequence\tstart\tsite\tpercent of samples\n";
    for (std::size_t i = 0; const gibbs::sequence& dna : model.sequences()) {
        const std::size_t top = walks.top_site(i);
        const auto& visits = walks.visits()[i++];
        std::cout << dna.name << '\t' << top + 1 << '\t';
        for (std::size_t j = 0; j < width; ++j) std::cout << gibbs::letters[dna.bases[top + j]];
        std::cout << '\t' << 100 * visits[top] / std::reduce(visits.begin(), visits.end()) << '\n';
    }

    gibbs::walks again(model, plan);
    const asyncopt::simulator volunteers{.workers = 20, .delays = asyncopt::volunteer_like{}, .loss = 0.2};
    const asyncopt::simulation run = volunteers.run(again, work);
    const bool same = again.visits() == walks.visits();
    std::cerr << "20 simulated volunteers lost " << run.lost << " of " << run.jobs << " jobs, and gave "
              << (same ? "the same" : "other") << " tallies\n";
    return same;
}

} // namespace

int main(int argc, char** argv) {
    return examples::arguments(argc, argv).run("find_sites SEQUENCES.fa [WIDTH [SEED]]", 1, 3, find_sites);
}
