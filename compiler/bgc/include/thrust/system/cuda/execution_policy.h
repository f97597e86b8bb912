#pragma once
#include <bgc/thrust/primitives.h>
