#pragma once
#include <bgc/thrust/iterators.h>
