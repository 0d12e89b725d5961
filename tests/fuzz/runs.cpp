// What steers an optimisation: its journal, the messages of its workers, and its parameters.

#include "targets.hpp"

#include "../support/checksums.hpp"

#include "formats/command_words.hpp"
#include "formats/convergence.hpp"
#include "formats/inequality.hpp"
#include "formats/number_format.hpp"
#include "formats/parameters.hpp"
#include "formats/program_output.hpp"
#include "formats/report.hpp"
#include "formats/text_template.hpp"
#include <asyncopt/journal_summary.hpp>

#include <asyncopt/detail/backends/boinc/work_unit.hpp>
#include <asyncopt/detail/backends/nats/credentials.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>
#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/journal.hpp>
#include <asyncopt/read_results.hpp>
#include <asyncopt/report.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/updaters/portfolio.hpp>
#include <asyncopt/validators/optimistic.hpp>

#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

namespace fuzz {
namespace {

namespace asyncopt = starling::asyncopt;
namespace cli = starling::cli;
namespace inner = asyncopt::detail;
using starling::support::words;

template <asyncopt::validator Validator>
void go_on(const std::filesystem::path& path) {
    asyncopt::journal run({path, "rosenbrock"}, asyncopt::box(2, -30, 30), asyncopt::portfolio{}, Validator{},
                          {.max_evaluations = 100});
    for (int worker = 0; worker < 6; ++worker) {
        if (const auto job = run.try_ask(worker % 3)) {
            expect(job->x.cwiseAbs().maxCoeff() <= 30);
            run.tell(job->id, job->x.squaredNorm(), worker % 3);
        }
    }
}

/// Each line is a worker's digit and its result for a new job.
void tell_results(std::string_view text) {
    asyncopt::search search(asyncopt::box(2, -1, 1), asyncopt::portfolio{}, asyncopt::optimistic{});
    inner::source_as_text source(search);
    for (const std::string_view line : words(text, "\n")) {
        const asyncopt::worker_id worker = line[0] & 7;
        const auto job = source.try_ask(worker);
        if (!job) continue;
        expect(inner::read_job(search.space(), job->text).x.cwiseAbs().maxCoeff() <= 1);
        if (source.tell(job->id, line.substr(1), worker) != asyncopt::receipt::accepted) source.abandon(job->id);
    }
}

} // namespace

void journal(std::string_view bytes) {
    const std::filesystem::path path = stored("run.csv", support::with_checksums(bytes));
    const asyncopt::journal_summary summary = asyncopt::summarize_journal(path);
    expect(!cli::text_report(summary).empty() && !cli::json_report(summary).empty());
    cli::convergence_text(summary.history, summary.evaluations);
    const asyncopt::journal_table table = asyncopt::tabulate_journal(path);
    expect(html_report(summary, table).find("<script") == std::string::npos && !csv_table(table).empty());
    if (summary.has_objectives) cli::front_text(table);
    const bool validated = bytes.find("validated: yes") != std::string_view::npos;
    (validated ? go_on<asyncopt::optimistic> : go_on<asyncopt::no_validator>)(path);
    asyncopt::summarize_journal(path);
}

/// A line for --subject-to, and then a table of old results.
void old_results(std::string_view bytes) {
    using asyncopt::parameter;
    asyncopt::box space{parameter::choice("k", {"a", "b c"}), parameter::stepped("x", 0, 1, 0.1),
                        parameter::real("y", 0, 1).when("k", {"a"})};
    const std::size_t end = std::min(bytes.find('\n'), bytes.size());
    if (end > 0) space = cli::with_inequality(space, bytes.substr(0, end));
    asyncopt::search search(space, asyncopt::portfolio{}, {.max_evaluations = 6});
    for (const asyncopt::old_result& old : asyncopt::parse_results(bytes.substr(end), "table", space))
        search.take_up(old);
    while (const auto job = search.try_ask()) {
        space.check(job->x);
        expect(space.violated(job->x) == nullptr);
        search.tell(job->id, job->x.sum());
    }
}

/// A letter for the kind of message, and the message.
void messages(std::string_view bytes) {
    namespace nats = inner::nats;
    const std::string_view text = bytes.substr(bytes.empty() ? 0 : 1);
    switch (bytes.empty() ? ' ' : bytes[0]) {
    case 'n': return expect(!nats::heartbeat::read(text).write().empty());
    case 'j': {
        const nats::job_message order = nats::job_message::read(text);
        expect(nats::job_message::read(order.write()).tag() == order.tag());
        return expect(inner::read_job(asyncopt::box(2, -1, 1), order.job).x.cwiseAbs().maxCoeff() <= 1);
    }
    case 'b': return expect(inner::read_job(asyncopt::bits{65}, text).x.size() == 65);
    case 'r':
        expect(nats::read_report("key", nats::write_report("key", text)) == text);
        return expect(!nats::read_report("another key", text));
    case 'c': return expect(!nats::credentials::open(stored("credentials", text)).certificate.empty());
    case 'u': return expect(!inner::boinc::work_unit::read(text).write().empty());
    default: tell_results(text);
    }
}

/// Lines of --param, and then one each for --start, an argument of the program, and its output.
void param(std::string_view bytes) {
    const auto lines = words(bytes, "\n");
    if (lines.size() < 4) return;
    for (const char* key : {"", "loss"}) {
        const cli::output_layout layout{
            .residuals = static_cast<int>(bytes.size() % 3), .constraints = 1, .extras = {"n"}};
        cli::value_reader whole(key, layout);
        cli::value_reader pieces(key, layout);
        whole.add(bytes);
        for (const char& c : bytes) pieces.add({&c, 1});
        expect(whole.finish().cause() == pieces.finish().cause());
    }
    for (const cli::command_word& word : cli::command_words(lines.end()[-2])) expect(!word.text.empty());
    std::vector<asyncopt::parameter> parameters;
    for (const std::string_view line : std::span(lines).first(lines.size() - 3))
        parameters.push_back(cli::read_parameter(line));
    const asyncopt::box space(parameters);
    starling::random_stream random(bytes.size());
    const Eigen::VectorXd x = space.sample(random);
    space.check(x);
    expect(space.read(space.write(x)) == x);
    const cli::text_template argument(lines.end()[-2], space, cli::text_template::origin::argument);
    expect(!argument.fill(space, x, {}).empty());
    std::vector<cli::number_format> formats;
    for (const auto& placeholder : argument.placeholders()) {
        if (placeholder.parameter == 0 && placeholder.format) formats.push_back(*placeholder.format);
    }
    const double value = asyncopt::box{cli::rounded_for(space[0], formats)}.sample(random)[0];
    for (const cli::number_format& format : formats) expect(std::strtod(format.write(value).c_str(), nullptr) == value);
    space.check(cli::read_point(lines.end()[-3], space));
}

} // namespace fuzz
