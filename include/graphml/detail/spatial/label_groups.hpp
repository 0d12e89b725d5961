#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/run_context.hpp>
#include <graphml/detail/spatial/grid_pixel.hpp>
#include <graphml/image_shape.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <map>
#include <span>
#include <vector>

namespace starling::graphml::detail {

/// The connected components of each class's labelled pixels. The pixels of a polygon agree with each other, so only a
/// whole one is a fair test. Groups are numbered class by class, and a class's only group is none.
struct label_groups {
    Eigen::VectorXi of_pixel; ///< or -1
    int count = 0;
};

inline label_groups group_labels(const Eigen::VectorXi& labels, std::span<const grid_pixel> grid, image_shape image) {
    Eigen::VectorXi left = labels.head(std::ssize(grid));
    for (Index i = 0; i < left.size(); ++i) {
        if (grid[static_cast<std::size_t>(i)].code == grid_pixel::no_data) left[i] = unlabeled;
    }
    std::map<int, std::vector<std::vector<Index>>> by_class;
    for (Index start = 0; start < left.size(); ++start) {
        const int label = left[start];
        if (label == unlabeled) continue;
        std::vector<Index>& members = by_class[label].emplace_back(1, start);
        left[start] = unlabeled;
        for (std::size_t next = 0; next < members.size(); ++next) {
            const Index pixel = members[next];
            for (Index around = 0; around < 9; ++around) {
                const Index y = pixel / image.width % image.height + around / 3 - 1;
                const Index x = pixel % image.width + around % 3 - 1;
                const Index other = pixel + (around / 3 - 1) * image.width + around % 3 - 1;
                if (y < 0 || y == image.height || x < 0 || x == image.width || left[other] != label) continue;
                left[other] = unlabeled;
                members.push_back(other);
            }
        }
    }
    label_groups groups{Eigen::VectorXi::Constant(left.size(), -1)};
    for (const auto& [label, components] : by_class) {
        for (std::size_t n = 0; components.size() > 1 && n < components.size(); ++n, ++groups.count) {
            for (const Index pixel : components[n]) groups.of_pixel[pixel] = groups.count;
        }
    }
    return groups;
}

} // namespace starling::graphml::detail
