#include "sdp/inequality_form.hpp"

#include <fmt/format.h>

#include "core/echelon.hpp"

namespace planted {
namespace {

/// Fills in the particular solution and the kernel, with `spare` columns of zeros.
bool eliminate(const Program& program, int spare, InequalityForm& form) {
  const auto width = static_cast<int>(program.cost.size());
  Echelon<double> echelon(width);
  for (Index at = 0; at < program.right.size(); ++at) {
    Echelon<double>::Row row;
    for (Sparse::InnerIterator entry(program.equalities, at); entry; ++entry) {
      row.emplace(entry.col(), entry.value());
    }
    if (program.right[at] != 0) row.emplace(width, program.right[at]);
    if (!echelon.add(row) && !row.empty() && std::abs(row[width]) > 1e-9) return false;
  }
  Triplets entries;
  std::vector<int> place(width);
  int count = 0;
  for (int column = 0; column < width; ++column) {
    if (echelon.is_pivot(column)) continue;
    entries.emplace_back(column, place[column] = count++, 1);
    form.kept.push_back(column);
  }
  form.particular = Vector::Zero(width);
  for (const auto& [pivot, rest] : echelon.solved()) {
    for (const auto& [column, value] : rest) {
      if (column == width) form.particular[pivot] = value;
      if (column < width) entries.emplace_back(pivot, place[column], -value);
    }
  }
  form.kernel = sparse_of(width, count + spare, entries);
  return true;
}

void add_norm_block(const Sparse& norm, InequalityForm& form) {
  for (int row = 0; row < norm.rows(); ++row) {
    if (norm.innerVector(row).nonZeros() > 0) form.norm_rows.push_back(row);
  }
  const Index start = form.blocks.size();
  const Index side = std::ssize(form.norm_rows) + 1;
  form.blocks.add(side);
  const Index last = form.kernel.cols() - 1;
  Triplets moments;
  Triplets diagonal;
  for (Index row = 0; row < side; ++row) {
    diagonal.emplace_back(start + packed_place(row, row), last, 1);
    if (row == 0) continue;
    for (Sparse::InnerIterator entry(norm, form.norm_rows[row - 1]); entry; ++entry) {
      moments.emplace_back(start + packed_place(row, 0), entry.col(),
                           entry.value() * packed_weight(row, 0));
    }
  }
  const Sparse cells = sparse_of(form.blocks.size(), norm.cols(), moments);
  form.constant.conservativeResizeLike(Vector::Zero(cells.rows()));
  form.constant += cells * form.particular;
  form.generators.conservativeResize(cells.rows(), last + 1);
  form.generators += Eigen::SparseMatrix<double>(Sparse(cells * form.kernel) +
                                                 sparse_of(cells.rows(), last + 1, diagonal));
  form.cost[last] = 1;
}

}  // namespace

std::optional<InequalityForm> inequality_form(const Program& program) {
  InequalityForm form;
  if (!eliminate(program, program.minimises_norm() ? 1 : 0, form)) return {};
  form.blocks = program.blocks;
  form.constant = program.cells * form.particular;
  form.generators = Sparse(program.cells * form.kernel).pruned(1e-13, 1);
  form.cost = form.kernel.transpose() * program.cost;
  form.offset = program.cost.dot(form.particular);
  if (program.minimises_norm()) add_norm_block(program.norm, form);
  return form;
}

std::vector<BlockCell> cells_of(const Blocks& blocks) {
  std::vector<BlockCell> cells;
  cells.reserve(blocks.size());
  for (int block = 0; block < blocks.count(); ++block) {
    for_each_cell(blocks.side(block), [&](int row, int column, Index /*place*/) {
      cells.push_back({block, row, column});
    });
  }
  return cells;
}

std::string sdpa_text(const InequalityForm& form, double scale, std::string_view comment) {
  // The format has no constant in its objective, so a last variable is held to at least that.
  const Index count = form.cost.size() + 1;
  const Index last_block = form.blocks.count() + 1;
  std::string text = fmt::format("* {}\n{}\n{}\n", comment, count, last_block);
  const auto out = std::back_inserter(text);
  for (Index block = 0; block < form.blocks.count(); ++block)
    fmt::format_to(out, "{} ", form.blocks.side(block));
  text += "1\n";
  for (const double cost : form.cost) fmt::format_to(out, "{} ", cost * scale);
  text += "1\n";
  const std::vector<BlockCell> cells = cells_of(form.blocks);
  const auto write = [&](Index matrix, Index place, double value) {
    const auto [block, row, column] = cells[place];
    if (value == 0) return;
    fmt::format_to(out, "{} {} {} {} {}\n", matrix, block + 1, column + 1, row + 1,
                   value / packed_weight(row, column));
  };
  for (Index place = 0; place < form.constant.size(); ++place)
    write(0, place, -form.constant[place]);
  if (form.offset != 0) fmt::format_to(out, "0 {} 1 1 {}\n", last_block, form.offset * scale);
  for (Index column = 0; column < form.generators.cols(); ++column) {
    for (Eigen::SparseMatrix<double>::InnerIterator entry(form.generators, column); entry;
         ++entry) {
      write(column + 1, entry.row(), entry.value());
    }
  }
  fmt::format_to(out, "{} {} 1 1 1\n", count, last_block);
  return text;
}

}  // namespace planted
