#pragma once

#include "cluster/partition.hpp"
#include "core/monitor.hpp"
#include "core/rows.hpp"
#include "planted/certify.hpp"

namespace planted {

/// Throws InputError.
void check_settings(const CertificateSettings& settings);

/// Nothing if some cluster has no whole row, or if the job is cancelled.
std::optional<Certification> certification_of(const Rows& table, Census census,
                                              const CertificateSettings& settings,
                                              Monitor& monitor);

}  // namespace planted
