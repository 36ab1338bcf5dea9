#pragma once

#include <cstring>
#include <map>
#include <string>

#include "settings.hpp"

/// For a scope, the driver seems to give another answer to one query about its devices.
class pretend {
public:
    static inline std::map<cl_device_info, std::string> answers;

    pretend(cl_device_info query, const char* answer) : query_(query) {
        start({answer, std::strlen(answer) + 1});
    }

    template <class T>
    pretend(cl_device_info query, T answer) : query_(query) {
        start({reinterpret_cast<const char*>(&answer), sizeof answer});
    }

    pretend(const pretend&) = delete;
    pretend& operator=(const pretend&) = delete;

    ~pretend() {  // NOLINT(bugprone-exception-escape)
        weft::release_opencl();
        answers.erase(query_);
    }

private:
    void start(const std::string& bytes) const {
        weft::release_opencl();
        answers[query_] = bytes;
    }

    cl_device_info query_;
};
