#include "sos/numeric_form.hpp"

#include <cmath>

namespace planted {
namespace {

void append_row(Sparse& rows, const Vector& row) {
  rows.conservativeResize(rows.rows() + 1, row.size());
  rows.bottomRows(1) = row.transpose().sparseView();
  rows.makeCompressed();
}

}  // namespace

NumericForm::NumericForm(const Relaxation& relaxation, Monitor& monitor)
    : relaxation_(relaxation),
      span_(relaxation, monitor),
      columns_(relaxation.moments().size(), -1) {
  for (int moment = 0; moment < std::ssize(columns_); ++moment) {
    if (!span_.is_independent(moment)) continue;
    columns_[moment] = static_cast<int>(column_moments_.size());
    column_moments_.push_back(moment);
  }
  for (const mpq_class& coefficient : relaxation.pool()) pool_.push_back(coefficient.get_d());

  for (const Block& block : relaxation.blocks()) shared_.blocks.add(block.side());
  shared_.cells.resize(shared_.blocks.size(), std::ssize(column_moments_));
  shared_.cells.reserve(shared_.blocks.size());
  for (Index at = 0; const Block& block : relaxation.blocks()) {
    std::vector<double> scales;
    for_each_cell(block.side(), [&](Index row, Index column, Index /*place*/) {
      scales.push_back(packed_weight(row, column) * block.weights[row] * block.weights[column]);
    });
    add_rows(block.cells, scales, shared_.cells, shared_.blocks.start(at++));
  }
  shared_.cells.finalize();

  const Forms& equalities = relaxation.equalities();
  for (Index at = 0; at < equalities.count(); ++at) {
    double squares = 0;
    for (const auto entry : equalities[at]) squares += std::pow(pool_[entry.coefficient], 2);
    equality_scales_.push_back(squares > 0 ? 1 / std::sqrt(squares) : 0);
  }
  shared_.equalities.resize(equalities.count(), shared_.cells.cols());
  add_rows(equalities, equality_scales_, shared_.equalities, 0);
  shared_.equalities.finalize();
  shared_.right = Vector::Unit(equalities.count() + 1, equalities.count());
}

void NumericForm::add_rows(const Forms& forms, const std::vector<double>& scales, Sparse& rows,
                           Index first) const {
  for (Index at = 0; at < forms.count(); ++at) {
    rows.startVec(first + at);
    for (const auto [moment, coefficient] : forms[at]) {
      if (columns_[moment] >= 0)
        rows.insertBack(first + at, columns_[moment]) = scales[at] * pool_[coefficient];
    }
  }
}

int NumericForm::column_of(const Monomial& monomial) const {
  const int moment = relaxation_.find(monomial);
  return moment < 0 ? -1 : columns_[moment];
}

Vector NumericForm::cost_of(const Polynomial& polynomial) const {
  Vector cost = Vector::Zero(shared_.cells.cols());
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    if (const int column = column_of(monomial); column >= 0) cost[column] = coefficient.get_d();
  }
  return cost;
}

bool NumericForm::reaches_objective() const {
  const WorkingModel& model = relaxation_.model();
  if (shared_.blocks.count() == 0 || !span_.contains(1)) return false;
  return model.goal() == Goal::minimize_norm || model.objective.empty() ||
         span_.contains(model.objective.front());
}

Program NumericForm::bound_program() const {
  const WorkingModel& model = relaxation_.model();
  Program program = shared_;
  append_row(program.equalities, cost_of(1));
  if (model.objective.empty()) {
    program.cost = program.cells.transpose() * program.blocks.identity();
  } else if (model.goal() != Goal::minimize_norm) {
    program.cost = cost_of(model.objective.front());
  } else {
    program.cost = cost_of(0);
    Triplets entries;
    for (int row = 0; row < std::ssize(model.objective); ++row) {
      for (const auto& [monomial, coefficient] : model.objective[row].terms()) {
        if (const int column = column_of(monomial); column >= 0)
          entries.emplace_back(row, column, coefficient.get_d());
      }
    }
    program.norm = sparse_of(std::ssize(model.objective), program.cost.size(), entries);
  }
  return program;
}

Program NumericForm::margin_program(const Vector& cost) const {
  const Index count = cost.size();
  Program program = shared_;
  Vector trace(count + 1);
  trace << program.cells.transpose() * program.blocks.identity(), 1;
  program.blocks.add(1);
  append_row(program.cells, Vector::Unit(count + 1, count));
  append_row(program.equalities, trace);
  program.cost.resize(count + 1);
  program.cost << cost, 1;
  return program;
}

}  // namespace planted
