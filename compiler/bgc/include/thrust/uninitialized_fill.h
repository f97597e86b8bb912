#pragma once
#include <bgc/thrust/transformations.h>
