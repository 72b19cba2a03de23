#pragma once

#include <vector>

#include "planted/control.hpp"
#include "planted/tensor.hpp"

// The model that clustering fits, and its use on new points.
namespace planted {

/// What the components' covariance matrices have in common. Tied ones are equal, and scaled ones
/// are multiples of one matrix.
enum class Covariance {
  automatic,
  tied_spherical,
  spherical,
  tied_diagonal,
  scaled_diagonal,
  diagonal,
  tied,
  scaled,
  full
};

/// With more degrees of freedom, Student's distribution stands for the Gaussian.
inline constexpr int most_heavy_freedom = 1000;

struct MixtureComponent {
  int cluster = 0;  ///< -1 for a clump of outliers. A cluster may have several components.
  double weight = 0;
  std::vector<double> mean = {};
  /// The diagonal or, from Covariance::tied on, the whole matrix. With heavy tails this is the
  /// scale matrix of Student's distribution.
  std::vector<double> covariance = {};
};

/// Student-t components, and a uniform background that holds the scattered outliers.
struct MixtureModel {
  Index width = 0;                  ///< The table's number of columns.
  std::vector<Index> columns = {};  ///< The model's: none is constant, or a combination of others.
  Covariance covariance = Covariance::tied_spherical;
  /// Its sum with the number of those columns is even.
  int degrees_of_freedom = 0;
  std::vector<MixtureComponent> components = {};
  double background = 0;            ///< Its weight.
  std::vector<double> ranges = {};  ///< The background's density is one over their product.

  [[nodiscard]] int clusters() const;
  [[nodiscard]] bool has_heavy_tails() const { return degrees_of_freedom <= most_heavy_freedom; }
};

struct PredictOptions {
  bool probabilities = false;
  Control control = {};  ///< A prediction that is cancelled has no labels.
};

struct Prediction {
  Status status = Status::done;
  std::vector<int> labels = {};  ///< -1 for an outlier, and for a row with no cell to judge by.
  /// If asked for: row by row, one for each cluster and then one for being an outlier.
  std::vector<double> probabilities = {};
  std::vector<Index> sizes = {};  ///< Rows in each cluster.
  Index outliers = 0;
  double seconds = 0;
  double log_likelihood = 0;  ///< Of all rows, on the model's columns and the cells present.
};

/// Labels each row of the table, in which NaN is a missing cell. Throws InputError.
[[nodiscard]] Prediction predict(const MixtureModel& model, const TableView& points,
                                 const PredictOptions& options = {});

}  // namespace planted
