#pragma once

#include <vector>

#include "sos/cliques.hpp"
#include "sos/symmetry.hpp"

namespace planted {

/// Which monomials a relaxation has.
struct Plan {
  int degree;
  Cliques cliques;
  /// Keep every moment of each clique, even where no proof can use it.
  bool keeps_all = false;
};

/// The monomials of one block, which multiply an inequality.
struct Basis {
  int inequality;
  std::vector<Monomial> monomials;
};

/// A monomial times an equality.
struct Shift {
  int equality;
  Monomial monomial;
};

struct Bases {
  std::vector<Basis> blocks;
  std::vector<Shift> shifts;
  bool complete = true;  ///< Whether they determine every moment up to the degree.
};

/// Throws InputError if the relaxation would not fit in memory.
Bases choose_bases(const WorkingModel& model, const SignSymmetry& symmetry, const Plan& plan);

/// By degree. Those that the ring reduces or sets to zero are left out.
std::vector<Monomial> monomials_up_to(const WorkingModel& model, const std::vector<int>& clique,
                                      int degree);

}  // namespace planted
