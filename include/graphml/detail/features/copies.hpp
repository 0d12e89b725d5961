#pragma once

#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <graphml/features.hpp>

#include <algorithm>
#include <vector>

// The functions of features.hpp.
namespace starling::graphml::detail {

template <lazy>
row_matrix<float> masked_copy(const feature_view& features) {
    row_matrix<float> x = marked_copy<float>(features, {0, features.rows}, {"graphml::mask_zeros"});
    for (Index i = 0; i < x.rows(); ++i) {
        float* const row = &x(i, 0);
        if (std::all_of(row, row + x.cols(), [](float value) { return value == 0; }))
            std::fill_n(row, x.cols(), no_data);
    }
    return x;
}

template <lazy>
row_matrix<float> selected_copy(const feature_view& features, const std::vector<Index>& bands) {
    const run_context run{"graphml::select_bands"};
    for (const Index band : bands) require_between(run.call, "band", band, 0, features.columns - 1);
    check_features(run.call, features.rows, std::ssize(bands), sizeof(float));
    row_matrix<float> x(features.rows, std::ssize(bands));
    row_copier copier(features);
    Eigen::VectorXf row(features.columns);
    for (Index i = 0; i < x.rows(); ++i) {
        copier.copy(i, row.data());
        std::transform(bands.begin(), bands.end(), &x(i, 0), [&](Index band) { return row[band]; });
    }
    mark_no_data(x, run);
    return x;
}

template <lazy>
row_matrix<float> standardized_copy(const feature_view& features) {
    const run_context run{"graphml::standardize"};
    const auto standardized = [&](auto x) {
        scale_columns(x, standard_scaling(x, run), run);
        return x;
    };
    if (!features.as_double) return standardized(marked_copy<float>(features, {0, features.rows}, run));
    const row_matrix<double> wide = standardized(marked_copy<double>(features, {0, features.rows}, run));
    return marked_copy<float>(view_of(run.call, wide), {0, features.rows}, run);
}

template <lazy>
row_matrix<float> averaged_copy(const feature_view& features, image_shape shape, Index size) {
    const run_context run{"graphml::patch_means"};
    require_images(run.call, features.rows, shape);
    require_patch_size(run.call, "size", size);
    row_matrix<float> x = marked_copy<float>(features, {0, features.rows}, run);
    average_patches(x, shape, size, run);
    return x;
}

template <lazy>
row_matrix<float> concatenated_copy(const feature_view& features, image_shape shape, Index size) {
    const run_context run{"graphml::patches"};
    require_images(run.call, features.rows, shape);
    require_patch_size(run.call, "size", size);
    const row_matrix<float> x = marked_copy<float>(features, {0, features.rows}, run);
    require_memory(static_cast<double>(x.size() * size * size) * sizeof(float), run.call, ": the patches");
    row_matrix<float> all(x.rows(), x.cols() * size * size);
    for (Index row = 0; row < x.rows(); ++row) {
        for (Index place = 0; place < size * size; ++place) {
            const Index down = place / size - size / 2;
            const Index across = place % size - size / 2;
            const Index y = row / shape.width % shape.height + down;
            const Index c = row % shape.width + across;
            const Index other = row + down * shape.width + across;
            const bool usable =
                y >= 0 && y < shape.height && c >= 0 && c < shape.width && has_data(x, other) && has_data(x, row);
            std::copy_n(&x(usable ? other : row, 0), x.cols(), &all(row, place * x.cols()));
        }
    }
    return all;
}

} // namespace starling::graphml::detail
