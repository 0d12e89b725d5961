// A BOINC application. `task.run(decay::misfit, decay::space(), "decay")` would be all of it; this one also shows how a
// long evaluation reports its progress and keeps a checkpoint.

#include "fitness.hpp"

#include <asyncopt/boinc.hpp>

#include <chrono>
#include <iostream>
#include <string>
#include <thread>

int main(int argc, char** argv) {
    const int stages = argc > 1 ? std::stoi(argv[1]) : 1; // of a tenth of a second, which stand for long work
    starling::asyncopt::boinc_task task;
    const auto in_stages = [&](starling::asyncopt::point x) {
        for (int stage = task.restored().empty() ? 0 : std::stoi(task.restored()); stage < stages;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            task.progress(static_cast<double>(++stage) / stages);
            if (task.checkpoint_due()) task.save(std::to_string(stage));
        }
        std::cerr << "evaluated height " << x[0] << '\n'; // this stays on the volunteer's machine
        return decay::misfit(x);
    };
    task.run(in_stages, decay::space(), "decay");
}
