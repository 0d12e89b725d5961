// GDAL can fetch what a file names. Here each file names a port on loopback, which the test itself holds.

#include <tests/support/scenes.hpp>

#include <starling/support/text.hpp>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace {

class loopback_listener {
public:
    loopback_listener() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
        sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
        auto* const any = reinterpret_cast<sockaddr*>(&address);
        socklen_t size = sizeof address;
        REQUIRE((bind(socket_, any, size) == 0 && listen(socket_, 64) == 0 && getsockname(socket_, any, &size) == 0));
        url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/x.tif";
    }
    loopback_listener(const loopback_listener&) = delete;
    loopback_listener(loopback_listener&&) = delete;
    loopback_listener& operator=(const loopback_listener&) = delete;
    loopback_listener& operator=(loopback_listener&&) = delete;
    ~loopback_listener() { close(socket_); }

    /// Since the last call.
    [[nodiscard]] int connections() const {
        int count = 0;
        for (int caller = 0; (caller = accept(socket_, nullptr, nullptr)) >= 0; ++count) close(caller);
        return count;
    }

    std::string url;

private:
    int socket_;
};

} // namespace

TEST_CASE("no input makes the program open a connection") {
    const loopback_listener listener;
    const std::string remote = "/vsicurl/" + listener.url;
    const std::string start = "export GDAL_HTTP_TIMEOUT=1 no_proxy='*'; T scene.img c.tif; ";
    const auto overviews_at = [](const std::string& name) {
        return R"(<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">)" + name +
               "</MDI></Metadata></PAMDataset>";
    };
    const support::files given{
        {"v.vrt", R"(<VRTDataset rasterXSize="19" rasterYSize="6"><Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI>)"
                  R"(</Metadata><VRTRasterBand dataType="Byte" band="1"><SimpleSource><SourceFilename>)" +
                      remote + "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"},
        {"curl.xml", overviews_at(remote)},
        {"query.xml", overviews_at("/vsicurl?url=" + listener.url)},
        {"zip.xml", overviews_at("/vsizip/" + remote + ".zip/a.tif")},
        {"url.xml", overviews_at(listener.url)},
        {"dap.xml", overviews_at("NETCDF:\"" + listener.url + "\":a")},
        {"l.json", R"({"type":"FeatureCollection","crs":{"type":"link","properties":{"href":")" + listener.url +
                       R"("}},"features":[{"type":"Feature","properties":{"c":1},)"
                       R"("geometry":{"type":"Point","coordinates":[500100,3999900]}}]})"}};

    cube::segment_after(start + "cp curl.xml c.tif.aux.xml; timeout 1 gdalinfo c.tif", "", given);
    REQUIRE(listener.connections() > 0); // so the test can fail

    for (const std::string sidecar :
         {"v.vrt c.tif.msk", "v.vrt c.tif.ovr", "curl.xml c.tif.aux.xml", "query.xml c.tif.aux.xml",
          "zip.xml c.tif.aux.xml", "url.xml c.tif.aux.xml", "dap.xml c.tif.aux.xml"}) {
        CAPTURE(sidecar);
        CHECK(cube::scores_after(starling::support::concat(start, "cp ", sidecar), "c.tif", given) ==
              cube::clean_scores());
        CHECK(listener.connections() == 0);
    }
    const std::string unpacked = "./" + listener.url; // a local path that looks like a URL
    const std::string bait =
        "mkdir -p " + unpacked + "; rmdir " + unpacked + "; T -of netCDF scene.img x.nc; mv x.nc " + unpacked;
    CHECK(cube::scores_after(start + bait + "; cp url.xml c.tif.aux.xml", "c.tif", given) == cube::clean_scores());
    CHECK(cube::scores_after(start + bait, listener.url) == cube::clean_scores());
    for (const std::string& input : {remote, listener.url, std::string("v.vrt"), std::string("v.tif")})
        CHECK(cube::segment_after(start + "cp v.vrt v.tif", "'" + input + "' --classes 2", given).status == 1);
    CHECK(cube::segment_after(start, "c.tif --labels l.json", given).status == 0);
    CHECK(listener.connections() == 0);
}
