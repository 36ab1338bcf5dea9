#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "support/backend.hpp"

/// Sets an environment variable for a scope, in which the back end starts afresh and so reads it.
class with_variable {
public:
    with_variable(const char* name, const std::string& value)
        : name_(name), before_(weft::detail::opencl::environment(name)) {
        weft::release_opencl();
        setenv(name, value.c_str(), 1);
    }
    with_variable(const with_variable&) = delete;
    with_variable& operator=(const with_variable&) = delete;

    ~with_variable() {  // NOLINT(bugprone-exception-escape)
        weft::release_opencl();
        before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_);
    }

private:
    const char* name_;
    std::optional<std::string> before_;
};

class with_offload {
public:
    explicit with_offload(weft::cpu_offload mode) { weft::set_opencl_cpu_offload(mode); }
    with_offload(const with_offload&) = delete;
    with_offload& operator=(const with_offload&) = delete;
    ~with_offload() { weft::set_opencl_cpu_offload(before_); }

private:
    weft::cpu_offload before_ = weft::opencl_cpu_offload();
};
