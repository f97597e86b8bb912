#pragma once
#include <bgc/thrust/vectors.h>
