// Device functions that a backend compiles by name, for an operation that it lacks.
#pragma once

#include <bgc/scheduler.h>
