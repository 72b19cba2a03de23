#pragma once

#include "poly/terms.hpp"

// Estimates of what arithmetic costs, in products of two small terms.
namespace planted {

double sum_work(const std::vector<Polynomial>& parts);
double product_work(const Polynomial& left, const Polynomial& right);
double power_work(const Polynomial& base, int exponent);

/// Throws InputError if the exponent, or the size of the coefficients, is beyond its limit.
void check_power(const Polynomial& base, int exponent);

}  // namespace planted
