// Usage: bounce [--frames N]
// A ball in a window, until the window is closed or N frames are drawn.

#include <GLFW/glfw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 480, HEIGHT = 320, RADIUS = 24, CORNERS = 48 };

// Where a point is after it has gone `distance` to and fro between 0 and `length`.
static double to_and_fro(double distance, double length) {
  return length - fabs(fmod(distance, 2 * length) - length);
}

static void draw_ball(double seconds) {
  const double x = RADIUS + to_and_fro(170 * seconds, WIDTH - 2 * RADIUS);
  const double flight = fmod(seconds / 1.3, 1);
  const double y = RADIUS + 4 * flight * (1 - flight) * (HEIGHT - 3 * RADIUS);
  glColor3ub(240, 120, 40);
  glBegin(GL_POLYGON);
  for (int corner = 0; corner < CORNERS; ++corner) {
    const double angle = 2 * M_PI * corner / CORNERS;
    glVertex2d(x + RADIUS * cos(angle), y + RADIUS * sin(angle));
  }
  glEnd();
}

static void draw_frame(GLFWwindow* window) {
  int width, height;
  glfwGetFramebufferSize(window, &width, &height);
  glViewport(0, 0, width, height);
  glLoadIdentity();
  glOrtho(0, WIDTH, 0, HEIGHT, -1, 1);
  glClearColor(0.1f, 0.15f, 0.25f, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  draw_ball(glfwGetTime());
  glfwSwapBuffers(window);
}

// The N of `--frames N`, or 0 if the arguments are anything else.
static long frames_asked_for(int argc, char** argv) {
  if (argc != 3 || strcmp(argv[1], "--frames") != 0) return 0;
  char* end;
  const long frames = strtol(argv[2], &end, 10);
  return *end == '\0' && frames > 0 ? frames : 0;
}

static void report(int code, const char* message) {
  (void)code;
  fprintf(stderr, "bounce: %s\n", message);
}

int main(int argc, char** argv) {
  const long limit = frames_asked_for(argc, argv);
  if (argc > 1 && limit == 0) {
    fputs("usage: bounce [--frames N]\n", stderr);
    return 2;
  }

  glfwSetErrorCallback(report);
  GLFWwindow* window = glfwInit() ? glfwCreateWindow(WIDTH, HEIGHT, "bounce", NULL, NULL) : NULL;
  if (!window) {
    glfwTerminate();
    return 1;
  }
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);

  long frames = 0;
  for (; !glfwWindowShouldClose(window) && (limit == 0 || frames < limit); ++frames) {
    draw_frame(window);
    glfwWaitEventsTimeout(1.0 / 120);  // not every display makes the swap wait
  }
  glfwTerminate();
  printf("drew %ld frames\n", frames);
  return 0;
}
