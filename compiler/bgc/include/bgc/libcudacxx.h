// libcu++ repeats the standard library for device code. bgc's own serves both sides already.
#pragma once
#include <bgc/std/core.h>

namespace cuda {
namespace std {
using namespace ::std;
}
}
