#pragma once
#include <bgc/thrust/reordering.h>
