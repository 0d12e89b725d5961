#include "interruption.hpp"
#include "matrices.hpp"
#include "settings.hpp"
#include "simd_module.hpp"

#include <knn/dynamic_index.hpp>
#include <knn/runtime.hpp>

#include <nanobind/eigen/dense.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <tuple>
#include <utility>
#include <variant>

namespace starling::python {
namespace {

using Eigen::Index;
using id_vector = Eigen::VectorX<Index>;
using queries = std::optional<any_matrix>; ///< none stands for knn::others
using radius_argument = std::variant<double, Eigen::VectorXd>;

template <class Use>
auto with_points(const any_matrix& array, const Use& use) {
    return with_view<double, float, std::int64_t>(array, use);
}

knn::radii radii_of(const radius_argument& given) {
    return std::visit([](const auto& radius) { return knn::radii(radius); }, given);
}

/// Python's threads may change one index while others query it.
struct shared_dynamic_index {
    explicit shared_dynamic_index(const knn::index_options& options) : index(options) {}

    knn::dynamic_index<double> index;
    mutable std::shared_mutex mutex;
};

template <class Use>
auto read(const knn::any_index& index, const Use& use) {
    return interruptible([&](const std::stop_token& stop) { return use(index, stop); });
}

template <class Use>
auto read(const shared_dynamic_index& shared, const Use& use) {
    return interruptible([&](const std::stop_token& stop) {
        const std::shared_lock lock(shared.mutex);
        return use(shared.index, stop);
    });
}

template <class Use>
auto change(shared_dynamic_index& shared, const Use& use) {
    return interruptible([&](const std::stop_token& stop) {
        const std::unique_lock lock(shared.mutex);
        return use(shared.index, stop);
    });
}

/// Returns `use(index, queries, options)`.
template <class Held, class Use>
auto ask(const Held& held, const queries& asked, int threads, const Use& use) {
    return read(held, [&](const auto& index, const std::stop_token& stop) {
        const knn::query_options options{.threads = threads, .stop = stop};
        if (!asked) return use(index, knn::others, options);
        return with_points(*asked, [&](const auto& view) { return use(index, view, options); });
    });
}

template <class Held>
void bind_queries(nb::class_<Held>& type) {
    type.def("shape", [](const Held& held) {
        return read(held, [](const auto& index, const auto& /*stop*/) {
            return std::tuple(index.size(), index.dimension(), index.missing());
        });
    });
    type.def("points", [](const Held& held) {
        return read(held, [](const auto& index, const auto& /*stop*/) { return index.points(); });
    });
    type.def(
        "nearest",
        [](const Held& held, const queries& asked, Index k, int threads) {
            return ask(held, asked, threads, [&](const auto& index, const auto& rows, const auto& options) {
                const Index available = index.size() - index.missing() - (asked ? 0 : 1);
                auto found = index.nearest(rows, std::clamp<Index>(available, 0, k), options);
                return std::pair(std::move(found.distances), as_intp{std::move(found.indices)});
            });
        },
        nb::arg().none(), nb::arg(), nb::arg());
    type.def(
        "within",
        [](const Held& held, const queries& asked, const radius_argument& radius, Index k, int threads) {
            return ask(held, asked, threads, [&](const auto& index, const auto& rows, const auto& options) {
                auto found = index.nearest_within(rows, k, radii_of(radius), options);
                return std::tuple(std::move(found.distances), as_intp{std::move(found.indices)},
                                  as_intp{std::move(found.offsets)});
            });
        },
        nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
    type.def(
        "count_within",
        [](const Held& held, const queries& asked, const radius_argument& radius, int threads) {
            return ask(held, asked, threads, [&](const auto& index, const auto& rows, const auto& options) {
                return as_intp{index.count_within(rows, radii_of(radius), options)};
            });
        },
        nb::arg().none(), nb::arg(), nb::arg());
    type.def(
        "count_pairs",
        [](const Held& held, const queries& asked, const Eigen::VectorXd& radii, int threads) {
            return ask(held, asked, threads, [&](const auto& index, const auto& rows, const auto& options) {
                return as_intp{index.count_pairs(rows, radii, options)};
            });
        },
        nb::arg().none(), nb::arg(), nb::arg());
    type.def("pairs_within", [](const Held& held, double radius, int threads) {
        return read(held, [&](const auto& index, const std::stop_token& stop) {
            auto found = index.pairs_within(radius, {.threads = threads, .stop = stop});
            return std::pair(as_intp{std::move(found.first)}, as_intp{std::move(found.second)});
        });
    });
    type.def("friends_of_friends", [](const Held& held, double radius, int threads) {
        return read(held, [&](const auto& index, const std::stop_token& stop) {
            return as_intp{index.friends_of_friends(radius, {.threads = threads, .stop = stop}).labels};
        });
    });
}

knn::any_index build(const any_matrix& points, const std::vector<double>& parameters, const nb::dict& given) {
    const settings_reader set(given);
    knn::index_settings settings{.metric = {.parameters = parameters}};
    set("metric", settings.metric.kind);
    set("scalar", settings.scalar);
    set("threads", settings.threads);
    set("skip_missing", settings.skip_missing);
    return interruptible([&](const std::stop_token& stop) {
        settings.stop = stop;
        return with_points(points, [&](const auto& view) { return knn::any_index(view, settings); });
    });
}

void bind_index(nb::module_& scope) {
    nb::class_<knn::any_index> type(scope, "Index");
    bind_queries(type);
    type.def_static("build", build);
    type.def_static(
        "open", [](const std::filesystem::path& path) { return knn::any_index::open(path); },
        nb::call_guard<gil_released>());
    type.def(
        "save", [](const knn::any_index& index, const std::filesystem::path& path) { index.save(path); },
        nb::call_guard<gil_released>());
    type.def("settings", [](const knn::any_index& index) {
        const knn::index_settings& s = index.settings();
        return std::tuple(name_of(s.metric.kind), s.metric.parameters, name_of(s.scalar), s.skip_missing);
    });
}

void bind_dynamic_index(nb::module_& scope) {
    using held = shared_dynamic_index;
    nb::class_<held> type(scope, "DynamicIndex");
    bind_queries(type);
    type.def("__init__", [](held* self, int threads, bool skip_missing) {
        new (self) held({.threads = threads, .skip_missing = skip_missing});
    });
    type.def("insert", [](held& self, const any_matrix& points) {
        return change(self, [&](auto& index, const std::stop_token& stop) {
            return with_points(points, [&](const auto& view) { return index.insert(view, stop); });
        });
    });
    type.def("erase", [](held& self, const id_vector& ids) {
        change(self, [&](auto& index, const auto& /*stop*/) { index.erase(ids); });
    });
    type.def("erase_box", [](held& self, const Eigen::VectorXd& lower, const Eigen::VectorXd& upper, bool inside) {
        return change(self, [&](auto& index, const auto& /*stop*/) {
            return as_intp{inside ? index.erase_inside(lower, upper) : index.erase_outside(lower, upper)};
        });
    });
    type.def("contains", [](const held& self, Index id) {
        return read(self, [&](const auto& index, const auto& /*stop*/) { return index.contains(id); });
    });
    type.def("ids", [](const held& self) {
        return read(self, [](const auto& index, const auto& /*stop*/) { return as_intp{index.ids()}; });
    });
    type.def("contents", [](const held& self) {
        return read(self, [](const auto& index, const auto& /*stop*/) {
            return std::tuple(index.points(), index.ids(), index.next_id());
        });
    });
    type.def("restore", [](held& self, const row_matrix<double>& points, const id_vector& ids, Index next_id) {
        change(self, [&](auto& index, const std::stop_token& stop) { index.restore(points, ids, next_id, stop); });
    });
}

} // namespace

void bind_neighbors(nb::module_& scope) {
    bind_index(scope);
    bind_dynamic_index(scope);
}

} // namespace starling::python
