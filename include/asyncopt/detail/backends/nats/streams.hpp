#pragma once

#include <asyncopt/detail/backends/nats/connection.hpp>
#include <asyncopt/detail/backends/nats/crypto.hpp>
#include <asyncopt/detail/backends/nats/protocol.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace starling::asyncopt::detail::nats {

/// The coordinator's view of JetStream: a work queue of jobs, each under a subject of its own, and one of reports.
/// A call that gives false or nothing could not reach the broker, and may be made again.
class streams {
public:
    explicit streams(const connection& broker)
        : broker_(&broker), inbox_(concat(broker.own().inbox(), ".", random_hex(16))) {}

    /// Where the reports are delivered. It is secret, so that no worker can have the broker write there.
    [[nodiscard]] const std::string& inbox() const { return inbox_; }

    /// Keeps what an earlier coordinator has left. The reports that it had not acknowledged are delivered at once.
    [[nodiscard]] bool set_up(std::chrono::duration<double> lease) const {
        jsCtx* const js = broker_->streams();
        if (!add_stream(job_stream, job_subjects, 1, longest_job) ||
            !add_stream(report_stream, report_subjects, 10'000, std::size_t{256} << 10U))
            return false;
        jsConsumerConfig jobs = consumer(job_consumer, lease);
        jobs.MaxWaiting = 1'000'000;
        if (js_AddConsumer(nullptr, js, job_stream, &jobs, nullptr, nullptr) != NATS_OK &&
            js_UpdateConsumer(nullptr, js, job_stream, &jobs, nullptr, nullptr) != NATS_OK)
            return false;
        jsConsumerConfig reports = consumer("coordinator", std::chrono::seconds(5));
        reports.DeliverSubject = inbox_.c_str();
        reports.MaxAckPending = 1024;
        js_DeleteConsumer(js, report_stream, reports.Durable, nullptr, nullptr);
        return js_AddConsumer(nullptr, js, report_stream, &reports, nullptr, nullptr) == NATS_OK;
    }

    /// Repairs what a broker's restart can leave: no queues, or jobs that it holds but takes for done, and so never
    /// delivers. Those are removed, and will be published again.
    void repair(std::chrono::duration<double> lease) const {
        jsOptions options = short_wait();
        jsConsumerInfo* raw = nullptr;
        jsErrCode cause{};
        const natsStatus status =
            js_GetConsumerInfo(&raw, broker_->streams(), job_stream, job_consumer, &options, &cause);
        const owned<jsConsumerInfo, jsConsumerInfo_Destroy> workers(raw);
        if (cause == JSStreamNotFoundErr || cause == JSConsumerNotFoundErr) static_cast<void>(set_up(lease));
        while (status == NATS_OK) {
            const auto jobs = job_info(options);
            if (!jobs || jobs->State.Msgs == 0 || jobs->State.FirstSeq > workers->AckFloor.Stream ||
                js_DeleteMsg(broker_->streams(), job_stream, jobs->State.FirstSeq, &options, nullptr) != NATS_OK)
                return;
        }
    }

    /// The tags of the jobs that wait or are being worked on.
    [[nodiscard]] std::optional<std::set<std::string>> queued() const {
        const std::string all = concat(job_subjects, "*");
        jsOptions options = short_wait();
        options.Stream.Info.SubjectsFilter = all.c_str();
        const auto info = job_info(options);
        if (!info) return std::nullopt;
        std::set<std::string> tags;
        for (int i = 0; info->State.Subjects != nullptr && i < info->State.Subjects->Count; ++i)
            tags.emplace(info->State.Subjects->List[i].Subject + job_subjects.size());
        return tags;
    }

    /// "*" withdraws all.
    void withdraw(const std::string& tag) const {
        const std::string subject = concat(job_subjects, tag);
        jsOptions options = short_wait();
        if (tag != "*") options.Stream.Purge.Subject = subject.c_str();
        js_PurgeStream(broker_->streams(), job_stream, &options, nullptr);
    }

private:
    [[nodiscard]] owned<jsStreamInfo, jsStreamInfo_Destroy> job_info(jsOptions options) const {
        jsStreamInfo* raw = nullptr;
        js_GetStreamInfo(&raw, broker_->streams(), job_stream, &options, nullptr);
        return owned<jsStreamInfo, jsStreamInfo_Destroy>(raw);
    }

    static jsOptions short_wait() {
        jsOptions options;
        jsOptions_Init(&options);
        options.Wait = 2000;
        return options;
    }

    static jsConsumerConfig consumer(const char* name, std::chrono::duration<double> lease) {
        jsConsumerConfig config;
        jsConsumerConfig_Init(&config);
        config.Durable = name;
        config.AckPolicy = js_AckExplicit;
        config.AckWait = std::chrono::duration_cast<std::chrono::nanoseconds>(lease).count();
        config.MaxAckPending = -1;
        return config;
    }

    /// A subject's limit keeps one worker from filling the disk; its oldest reports give way.
    [[nodiscard]] bool add_stream(const char* name, std::string_view subjects, std::int64_t per_subject,
                                  std::size_t longest) const {
        const std::string all = concat(subjects, "*");
        const char* subject = all.c_str();
        jsStreamConfig config;
        jsStreamConfig_Init(&config);
        config.Name = name;
        config.Subjects = &subject;
        config.SubjectsLen = 1;
        config.Retention = js_WorkQueuePolicy;
        config.Storage = js_FileStorage;
        config.MaxMsgsPerSubject = per_subject;
        config.MaxMsgSize = static_cast<std::int32_t>(longest);
        return js_AddStream(nullptr, broker_->streams(), &config, nullptr, nullptr) == NATS_OK;
    }

    const connection* broker_;
    std::string inbox_;
};

} // namespace starling::asyncopt::detail::nats
