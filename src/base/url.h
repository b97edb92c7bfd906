/* JavaScript names its modules by URL. */
#pragma once

/* A file: URL's path, or else the URL, for the caller to free. A data: URL holds a whole script,
 * and is cut. */
char *url_path(const char *url);
