/* What bindgen reads. The Khronos headers themselves come from the system. */

/* The build writes this file. It turns on every OpenCL version that the headers have. */
#include <every_version.h>
#define CL_ENABLE_BETA_EXTENSIONS

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <CL/cl_egl.h>

/* The sharing headers name Direct3D and VA-API types. We want their constants
   on every system, so the build supplies empty SDK headers and these stand-ins. */
typedef unsigned int UINT, VASurfaceID, VAImageFormat, DXGI_FORMAT, D3DFORMAT;
typedef void *HANDLE;
typedef void ID3D10Buffer, ID3D10Texture2D, ID3D10Texture3D;
typedef void ID3D11Buffer, ID3D11Texture2D, ID3D11Texture3D, IDirect3DSurface9;

#include <CL/cl_d3d10.h>
#include <CL/cl_d3d11.h>
#include <CL/cl_dx9_media_sharing.h>
#if __has_include(<CL/cl_va_api_media_sharing_intel.h>)
#include <CL/cl_va_api_media_sharing_intel.h>
#endif
