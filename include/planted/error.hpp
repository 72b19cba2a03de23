#pragma once

#include <stdexcept>

namespace planted {

/// Bad options, data or files. The message is one line that names the value and the rule.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace planted
