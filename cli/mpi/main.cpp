// starling-knn-mpi: nearest neighbours among more points than one machine holds.

#include "exit_status.hpp"
#include "formats/number.hpp"
#include "mpi/shared_npy.hpp"
#include "mpi/world.hpp"

#include <knn/distributed/kd_tree.hpp>
#include <starling/support/notes.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include <getopt.h>

namespace starling::cli {
namespace {

using support::require;
using flag_values = std::map<std::string, std::string>;

constexpr const char* usage = R"(usage: mpirun -n RANKS starling-knn-mpi POINTS --queries FILE -k N [OUTPUTS]
Every file is .npy, with a row for each point or query, in a folder that all ranks share.
  --indices FILE    the neighbours' rows, from 0
  --distances FILE  their Euclidean distances
  --labels FILE     a whole number for each point, for --out
  --out FILE        the commonest label among each query's neighbours
  --threads N       on each rank (1)
)";

flag_values read_flags(int argc, char** argv) {
    constexpr std::array<option, 8> known{{{"queries", 1, nullptr, 0},
                                           {"indices", 1, nullptr, 0},
                                           {"distances", 1, nullptr, 0},
                                           {"labels", 1, nullptr, 0},
                                           {"out", 1, nullptr, 0},
                                           {"threads", 1, nullptr, 0},
                                           {"help", 0, nullptr, 'h'},
                                           {}}};
    flag_values given{{"threads", "1"}};
    opterr = 0;
    int index = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    for (int code = 0; (code = getopt_long(argc, argv, "hk:", known.data(), &index)) != -1;) {
        if (code == 'h') return {};
        require(code != '?', "'", argv[optind - 1], "' is unknown or lacks its value; see --help");
        given[code == 'k' ? "k" : known.at(static_cast<std::size_t>(index)).name] = optarg;
    }
    require(optind + 1 == argc && given.contains("queries") && given.contains("k"),
            "give one file of points, --queries and -k; see --help");
    given["points"] = argv[optind];
    require(given.contains("labels") == given.contains("out"), "--labels and --out need each other");
    return given;
}

void check_files(const flag_values& given) {
    std::set<std::filesystem::path> taken;
    bool writes = false;
    for (const std::string flag : {"points", "queries", "labels", "indices", "distances", "out"}) {
        if (!given.contains(flag)) continue;
        const bool fresh =
            taken.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(given.at(flag)))).second;
        if (flag == "points" || flag == "queries" || flag == "labels") continue;
        require(fresh && given.at(flag).ends_with(".npy"), "--", flag, " needs a .npy file of its own");
        writes = true;
    }
    require(writes, "nothing would be written; give --indices, --distances or --out");
}

template <real Scalar>
void search(const flag_values& given, const std::map<std::string, npy_share>& inputs,
            std::map<std::string, shared_npy>& outputs) {
    const auto k = read_number<std::int64_t>("-k", given.at("k"));
    const int threads = read_number<int>("--threads", given.at("threads"));
    const knn::distributed_kd_tree<Scalar> tree(MPI_COMM_WORLD, inputs.at("points").read<Scalar>(),
                                                {.threads = threads});
    const auto found = tree.nearest(inputs.at("queries").read<Scalar>(), k, {.threads = threads, .progress = true});
    const auto write = [&](const std::string& flag, const auto& own, std::optional<std::size_t> columns) {
        if (outputs.contains(flag))
            outputs.at(flag).write(std::span(own.data(), static_cast<std::size_t>(own.size())), own.rows(), columns);
    };
    write("indices", found.indices, k);
    write("distances", found.distances, k);
    if (inputs.contains("labels"))
        write("out", tree.classify(found, inputs.at("labels").read<std::int64_t>()), std::nullopt);
}

void run(int argc, char** argv) {
    const flag_values given = read_flags(argc, argv);
    if (given.empty()) {
        if (world::rank() == 0) std::cout << usage;
        return;
    }
    std::map<std::string, npy_share> inputs;
    world::run_on_all([&] {
        check_files(given);
        for (const char* flag : {"points", "queries", "labels"}) {
            if (given.contains(flag)) inputs.try_emplace(flag, given.at(flag));
        }
        require(!inputs.contains("labels") || inputs.at("labels").format().kind != 'f',
                "--labels must hold whole numbers");
        require(!inputs.contains("labels") || inputs.at("labels").all_rows() == inputs.at("points").all_rows(),
                "--labels must have a row for each of the ", inputs.at("points").all_rows(), " points");
    });
    std::map<std::string, shared_npy> outputs;
    for (const char* flag : {"indices", "distances", "out"}) {
        if (given.contains(flag)) outputs.try_emplace(flag, given.at(flag));
    }
    const auto is_single = [&](const char* flag) {
        return inputs.at(flag).format().kind == 'f' && inputs.at(flag).format().bytes <= 4;
    };
    is_single("points") && is_single("queries") ? search<float>(given, inputs, outputs)
                                                : search<double>(given, inputs, outputs);
    for (auto& [flag, file] : outputs) file.commit();
}

} // namespace
} // namespace starling::cli

int main(int argc, char** argv) {
    using starling::cli::exit_status;
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    exit_status status = exit_status::done;
    try {
        starling::cli::run(argc, argv);
    } catch (const starling::error& problem) { // every rank has it
        if (starling::cli::world::rank() == 0) starling::support::say(problem.what());
        const bool misuse = dynamic_cast<const starling::argument_error*>(&problem) != nullptr;
        status = misuse ? exit_status::wrong_usage : exit_status::failed;
    }
    MPI_Finalize();
    return static_cast<int>(status);
}
