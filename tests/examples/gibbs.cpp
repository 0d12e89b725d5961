#include <tests/support/test.hpp>

#include <examples/gibbs/walks.hpp>

#include <asyncopt/executors.hpp>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

namespace {

template <class Executor>
gibbs::walks walk_on(const Executor& executor, const gibbs::sampler& model, const gibbs::walks::plan& plan) {
    gibbs::walks walks(model, plan);
    executor.run(walks,
                 [&](const auto& job, starling::asyncopt::worker_id) { return gibbs::walks::walk_leg(model, job); });
    return walks;
}

} // namespace

TEST_CASE("the walks find a planted motif, and tally the same on threads as on lossy workers") {
    starling::random_stream random(1);
    std::vector<gibbs::sequence> sequences(10);
    for (std::ptrdiff_t place = 5; gibbs::sequence & dna : sequences) {
        while (dna.bases.size() < 50) dna.bases.push_back(static_cast<std::uint8_t>(random.below(4)));
        std::ranges::copy(std::array<std::uint8_t, 10>{0, 1, 1, 3, 2, 0, 2, 2, 3, 1}, dna.bases.begin() + (place += 3));
    }
    const gibbs::sampler model(sequences, 10);
    const gibbs::walks::plan plan{.walks = 4, .burn_in_legs = 2, .sampling_legs = 2};
    const auto walks = walk_on(starling::asyncopt::thread_executor{.threads = 2}, model, plan);
    for (std::size_t i = 0; i < 10; ++i) CHECK(walks.top_site(i) == 8 + 3 * i);
    CHECK(walk_on(starling::asyncopt::simulator{.workers = 3, .loss = 0.3}, model, plan).visits() == walks.visits());
}

TEST_CASE("a FASTA file's mistakes are named by line") {
    const support::scratch_folder folder;
    CHECK(gibbs::read_fasta(folder.file("a", ">a x\r\nAC\r\n\r\ngt\r\n>b\r\nA")).at(0).bases.size() == 4);
    CHECK(has(error_of<std::exception>([&] { gibbs::read_fasta(folder.file("a", ">a\nACN\n")); }), "'N' is not A"));
}

TEST_CASE("the walks find known CRP sites", "[data]") {
    const gibbs::sampler model(gibbs::read_fasta(support::data_folder() / "crp/crp18.fa"), 22);
    const auto walks = walk_on(starling::asyncopt::thread_executor{}, model, {});
    std::set<std::string> found;
    std::ifstream known(support::data_folder() / "crp/crp18_sites.tsv");
    for (std::string line; std::getline(known, line);) {
        std::string name;
        std::string other_name;
        int start = 0;
        if (!(std::istringstream(line) >> name >> other_name >> start)) continue;
        const auto& all = model.sequences();
        const auto i = static_cast<std::size_t>(std::ranges::find(all, name, &gibbs::sequence::name) - all.begin());
        if (std::abs(static_cast<int>(walks.top_site(i)) + 1 - start) <= 3) found.insert(name);
    }
    CHECK(found.size() >= 15);
}
