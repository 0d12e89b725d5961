#include <tests/support/test.hpp>
#include <tests/support/without_locks.hpp>

#include <starling/detail/os/cgroup.hpp>
#include <starling/support/file_lock.hpp>
#include <starling/support/output_file.hpp>
#include <starling/support/small_file.hpp>
#include <starling/support/threads.hpp>

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

namespace {

starling::detail::cgroup_limits limits_of_tree(const std::map<std::string, std::string>& files) {
    const support::scratch_folder root;
    for (const auto& [name, text] : files) {
        create_directories((root.path / name).parent_path());
        static_cast<void>(root.file(name, text));
    }
    return starling::detail::read_cgroup_limits(root.path);
}

} // namespace

TEST_CASE("the lowest limits of nested control groups of version 2 hold") {
    const auto limits = limits_of_tree(
        {{"proc/self/cgroup", "0::/jobs/a:b/step\n"},
         {"proc/self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                 "30 20 0:26 / /my\\040groups rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"},
         {"my groups/jobs/cpu.max", "125000 50000\n"},
         {"my groups/jobs/memory.max", "8000000000\n"},
         {"my groups/jobs/a:b/cpu.max", "400000 100000\n"},
         {"my groups/jobs/a:b/memory.max", "2000000000\n"},
         {"my groups/jobs/a:b/step/cpu.max", "max 100000\n"},
         {"my groups/jobs/a:b/step/memory.max", "max\n"},
         {"my groups/jobs/other/memory.max", "1\n"}});
    CHECK(limits.cores == 2.5);
    CHECK(limits.bytes == 2e9);
}

TEST_CASE("control groups of version 1 are found where a container mounts its own") {
    const auto limits = limits_of_tree(
        {{"proc/self/cgroup", "5:memory:/docker/f0\n4:cpu,cpuacct:/docker/f0/inner\n3:cpuset:/low\n0::/\n"},
         {"proc/self/mountinfo", "31 30 0:27 /docker/f0 /cg/cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
                                 "32 30 0:28 /docker/f0 /cg/memory ro - cgroup cgroup rw,memory\n"
                                 "33 30 0:28 /docker/f /other ro - cgroup cgroup rw,memory\n"},
         {"cg/cpu/cpu.cfs_quota_us", "50000\n"},
         {"cg/cpu/cpu.cfs_period_us", "100000\n"},
         {"cg/cpu/inner/cpu.cfs_quota_us", "-1\n"},
         {"cg/cpu/inner/cpu.cfs_period_us", "100000\n"},
         {"cg/memory/memory.limit_in_bytes", "9223372036854771712\n"},
         {"cg/memory/memory.stat", "cache 5\nhierarchical_memory_limit 3000000000\n"},
         {"cg/memory/inner/memory.limit_in_bytes", "1\n"},
         {"other/memory.limit_in_bytes", "1\n"}});
    CHECK(limits.cores == 0.5);
    CHECK(limits.bytes == 3e9);
}

TEST_CASE("a namespace's own control group limits only the processes in it") {
    const auto bytes_in = [](const std::string& group) {
        return limits_of_tree({{"proc/self/cgroup", "0::" + group + "\n"},
                               {"proc/self/mountinfo", "30 20 0:26 / /cg rw - cgroup2 cgroup rw\n"},
                               {"cg/memory.max", "4096\n"}})
            .bytes;
    };
    CHECK(bytes_in("/") == 4096);
    CHECK(bytes_in("/../other") == starling::detail::unlimited);
    CHECK(limits_of_tree({}).cores == starling::detail::unlimited);
}

TEST_CASE("threads fill a quota, but no more than the processors") {
    using starling::support::threads_within;
    CHECK(threads_within(64, 2.5) == 3);
    CHECK(threads_within(64, 0.1) == 1);
    CHECK(threads_within(4, 16) == 4);
    CHECK(threads_within(4, starling::detail::unlimited) == 4);
#ifdef _OPENMP
    const int before = omp_get_max_threads();
    omp_set_num_threads(omp_get_num_procs() + 3);
    CHECK(starling::support::thread_count("test", 0) == omp_get_num_procs() + 3);
    omp_set_num_threads(before);
#endif
}

TEST_CASE("the drafts of a killed run with the same process id block nothing") {
    const support::scratch_folder folder;
    const std::string last = starling::support::output_file(folder.path / "result").draft().stem();
    const std::size_t dash = last.rfind('-') + 1;
    const auto draft = [&](int later) {
        return last.substr(0, dash) + std::to_string(std::stoi(last.substr(dash)) + later) + ".part";
    };
    for (int later = 1; later <= 3; ++later) static_cast<void>(folder.file(draft(later), "left"));
    starling::support::write_file(folder.path / "result", "new");
    CHECK(folder.read("result") == "new");
    CHECK(folder.read(draft(1)) == "left");
}

TEST_CASE("a lock that cannot be had is told from one that is taken") {
    using starling::support::file_lock;
    const support::scratch_folder folder;
    const auto lock = [&] { return file_lock(folder.path / "lock", file_lock::manner::try_once); };
    support::without_locks(ENOLCK, [&] { CHECK((lock().held() && !lock().supported())); });
    support::without_locks(EIO, [&] { CHECK(has(error_of<starling::file_error>(lock), "cannot be locked")); });
    const file_lock first = lock();
    CHECK((first.held() && first.supported()));
    CHECK(!lock().held());
}
